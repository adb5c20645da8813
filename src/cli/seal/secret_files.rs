//! Reads the Secrets that `seal` is given. Their files are never changed.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::api::names::short_hash;
use crate::cli::config_file::read_text;
use crate::cli::folder::{Checkout, invalid_yaml};
use crate::diagnostic::Diagnostic;
use crate::krm::Identity;
use crate::secrets::SecretFile;
use crate::yaml;

pub fn read(paths: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Result<Vec<SecretFile>> {
    let (mut secrets, mut names) = (Vec::new(), HashSet::new());
    for path in paths {
        let (file, stamp, text) = (path.display().to_string(), stamp(path), read_text(path)?);
        let mut report = |found: Diagnostic| diagnostics.push(found.in_file(&file));
        let documents =
            yaml::documents(&text).map_err(|error| report(invalid_yaml(error, "fix the file")));
        let Ok(documents) = documents else { continue };
        let objects =
            documents.into_iter().flat_map(|(text, object)| match object["kind"].text() {
                "List" => object["items"].items().iter().map(|item| (text, item.clone())).collect(),
                _ => vec![(text, object)],
            });
        let objects: Vec<_> = objects.collect();
        let is_secret = |identity: Identity| identity.is("", "Secret") && !identity.name.is_empty();
        if objects.is_empty() || !objects.iter().all(|(_, object)| is_secret(Identity::of(object)))
        {
            report(Diagnostic::error(
                "this file must have only Secrets, each with its kind and name in clear",
                "write one with `kubectl create secret generic NAME --from-file=KEY=FILE --dry-run=client -o yaml`",
            ));
            continue;
        }
        if objects.iter().any(|(_, object)| !object["sops"].is_map()) && may_be_committed(path) {
            report(Diagnostic::warning(
                "this file stays in clear, inside a Git checkout",
                "delete it before you commit",
            ));
        }
        for (text, object) in objects {
            let secret = SecretFile {
                file: file.clone(),
                text: text.to_owned(),
                object,
                stamp: stamp.clone(),
            };
            if !names.insert(secret.name().to_owned()) {
                report(Diagnostic::error(
                    format!("the Secret {} is given twice", secret.name()),
                    "keep one",
                ));
            }
            secrets.push(secret);
        }
    }
    Ok(secrets)
}

/// A pipe has none.
fn stamp(path: &Path) -> Option<String> {
    let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    let state = (metadata.modified().ok()?, metadata.created().ok(), metadata.len());
    Some(short_hash(&format!("{state:?}")))
}

fn may_be_committed(path: &Path) -> bool {
    let file = path.canonicalize().ok().filter(|file| file.is_file());
    file.is_some_and(|file| {
        Checkout::around(&file).is_some_and(|checkout| !checkout.ignores(&file))
    })
}
