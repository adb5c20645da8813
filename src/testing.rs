//! Runs the pipeline on a package in memory, for the unit tests of the stages after planning.

use std::collections::BTreeMap;
use std::time::SystemTime;

use crate::config::ConfigInput;
use crate::diagnostic::Diagnostic;
use crate::krm::Change;
use crate::package::{CONFIG_API_VERSION, CONFIG_KIND, Package};
use crate::pipeline;
use crate::plan::Fleet;
use crate::secrets::{Keyring, Sealer};
use crate::yaml;

/// Texts by path.
pub type Files = BTreeMap<String, String>;

pub struct Render {
    pub fleet: Fleet,
    /// The package afterwards.
    pub files: Files,
    /// The files in which an item was added, replaced or removed.
    pub changed: Vec<String>,
    pub errors: Vec<Diagnostic>,
}

/// The config of the cluster `edge`.
pub fn config(spec: &str) -> ConfigInput {
    let head = format!(
        "{{apiVersion: {CONFIG_API_VERSION}, kind: {CONFIG_KIND}, metadata: {{name: edge}}}}"
    );
    let mut object = yaml::parse(&head).unwrap();
    object.set("spec", yaml::parse(spec).unwrap());
    ConfigInput { object, source: None }
}

/// Panics if a field of `spec` is invalid.
pub fn render(spec: &str, files: &Files) -> Render {
    let texts: Vec<_> = files.iter().map(|(path, text)| (&**path, &**text)).collect();
    let package = Package::of_files(&texts);
    let mut found = Vec::new();
    let fleet = pipeline::plan(&package, vec![config(spec)], None, &mut found);
    let fleet = fleet.unwrap_or_else(|| panic!("{found:?}"));
    let keyring = Keyring::new(|| Ok(Vec::new()));
    let sealer = Sealer::new(&package, &keyring, SystemTime::UNIX_EPOCH);
    let changes = pipeline::render(&package, &fleet, &sealer, &mut found).0.changes;

    let mut written: Vec<_> = changes.added.iter().collect();
    let mut documents = BTreeMap::new();
    let mut changed = Vec::new();
    for (item, change) in package.items.iter().zip(&changes.existing) {
        match change {
            Change::Keep => {
                documents.insert((item.path.clone(), item.index), item.text);
            }
            Change::Remove => changed.push(item.path.clone()),
            Change::Replace(new) => written.push(new),
        }
    }
    for new in written {
        changed.push(new.path.clone());
        documents.insert((new.path.clone(), new.index), &new.text);
    }
    changed.sort();
    changed.dedup();
    let mut files = Files::new();
    for ((path, _), text) in documents {
        let file = files.entry(path).or_default();
        if !file.is_empty() {
            *file += "---\n";
        }
        *file += text.trim_start_matches("---\n");
    }
    found.retain(Diagnostic::is_error);
    Render { fleet, files, changed, errors: found }
}
