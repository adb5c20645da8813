//! A Flux object as the package has it, and whether a server runs that version.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use super::fault::{Fault, Outlook};
use super::revision::{Commits, Comparison, Revision};
use super::routine;
use crate::krm::{Identity, path};
use crate::layout::Layout;
use crate::package::Package;
use crate::yaml::Node;

/// What the API server adds to the spec of a source or a Kustomization.
const DEFAULTS: [(&str, &str); 4] =
    [("force", "false"), ("optional", "false"), ("provider", "generic"), ("timeout", "60s")];

pub struct Wanted {
    pub object: Node,
    /// For a Kustomization of the fleet repository: its folder and the other files that it reads, from
    /// the repository's root.
    pub paths: Arc<[String]>,
}

/// Finds what each folder reads, once for all clusters that sync it.
pub struct Readings<'p> {
    package: &'p Package<'p>,
    by_folder: HashMap<String, Arc<[String]>>,
}

impl<'p> Readings<'p> {
    pub fn new(package: &'p Package<'p>) -> Self {
        Readings { package, by_folder: HashMap::new() }
    }

    /// `folder` starts at the repository's root.
    pub fn paths_of(&mut self, folder: &str, layout: &Layout) -> Arc<[String]> {
        let package = self.package;
        let read = || {
            let inner = layout.in_package(&format!("/{folder}"));
            if !package.has_user_files_below(&inner) {
                return [folder.to_owned()].into();
            }
            let build = package.build(&inner);
            let mut paths =
                Vec::from_iter(build.files.iter().map(|file| layout.in_repository(file)));
            // A file that has been deleted from the folder is in no build. A kustomization would show that.
            if !build.kustomizations.iter().any(|(file, _)| path::folder(file) == inner) {
                paths.push(folder.to_owned());
            }
            paths.sort();
            paths.into()
        };
        Arc::clone(self.by_folder.entry(folder.to_owned()).or_insert_with(read))
    }
}

/// Why a Kustomization that is ready does not run what the package has.
pub enum Lag {
    Behind(Fault),
    /// It has a commit that the checkout lacks, which is most likely a later one.
    Ahead(Fault),
}

impl Lag {
    pub fn into_fault(self) -> Fault {
        let (Lag::Behind(fault) | Lag::Ahead(fault)) = self;
        fault
    }
}

impl Wanted {
    /// Says which field of its spec `live` has in another version. No value is shown, since a step may carry Secrets.
    pub fn difference(&self, live: &Node) -> Option<String> {
        let field = first_difference(&self.object["spec"], &live["spec"])?;
        Some(format!("{} does not have the package's `spec{field}`", Identity::of(live)))
    }
}

/// Where the checkout cannot tell, the Kustomization has to have what its `source` has fetched.
pub fn lag(
    kustomization: &Node,
    paths: &[String],
    source: Option<&Node>,
    commits: &Commits,
) -> Option<Lag> {
    let origin = Revision::origin_of(kustomization)?;
    match commits.compare(origin, paths) {
        Comparison::Same => None,
        Comparison::Differs(file) => Some(Lag::Behind(Fault::new(
            format!("it runs {}, and your checkout has another {file}", origin.short()),
            "commit and push yours and wait for Flux, or pull",
        ))),
        Comparison::Unknown => Some(Lag::Ahead(Fault::new(
            format!("it runs {}, which your checkout lacks", origin.short()),
            "run `git pull`",
        ))),
        Comparison::Impossible => {
            let applied = Revision::applied_by(kustomization)?;
            let source = source?;
            let fetched = Revision::fetched_by(source).filter(|fetched| !fetched.is(applied))?;
            let message =
                format!("it runs {}, and its source has {}", applied.short(), fetched.short());
            let mut fault = Fault::new(message, "wait for Flux");
            if routine::has_just_fetched(source, SystemTime::now()) {
                fault.outlook = Outlook::Passing;
            }
            Some(Lag::Behind(fault))
        }
    }
}

/// The path of the first field that differs, as in `.ref.tag`.
fn first_difference(wanted: &Node, live: &Node) -> Option<String> {
    if wanted.is_map() || live.is_map() {
        let keys = wanted.entries().iter().chain(live.entries()).map(|(key, _)| key.as_str());
        let is_default =
            |key: &str| wanted[key].is_null() && DEFAULTS.contains(&(key, live[key].text()));
        return keys.filter(|key| !is_default(key)).find_map(|key| {
            Some(format!(".{key}{}", first_difference(&wanted[key], &live[key])?))
        });
    }
    let is_same = wanted.text() == live.text()
        && wanted.items().len() == live.items().len()
        && wanted
            .items()
            .iter()
            .zip(live.items())
            .all(|(wanted, live)| first_difference(wanted, live).is_none());
    (!is_same).then(String::new)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml;

    #[test]
    fn only_the_servers_defaults_may_be_added() {
        let wanted = yaml::parse("{ref: {tag: v1}, from: [{name: a}], patches: []}").unwrap();
        for (live, expected) in [
            ("{ref: {tag: v1}, from: [{name: a, optional: false}], force: false}", None),
            ("{ref: {tag: v2}, from: [{name: a}]}", Some(".ref.tag")),
            ("{ref: {tag: v1}, from: [{name: a}, {name: b}]}", Some(".from")),
            ("{ref: {tag: v1}, from: [{name: a}], force: true}", Some(".force")),
            ("{ref: {tag: v1}, from: [{name: a}], patches: [{patch: x}]}", Some(".patches")),
        ] {
            let found = first_difference(&wanted, &yaml::parse(live).unwrap());
            assert_eq!(found.as_deref(), expected, "{live}");
        }
    }
}
