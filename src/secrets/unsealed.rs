//! Finds Secrets in clear outside the folders that clusters sync.

use std::collections::{BTreeMap, BTreeSet};

use super::secret_sources::SecretSources;
use super::sops;
use crate::diagnostic::{Diagnostic, shell_word};
use crate::package::Item;
use crate::plan::Cluster;

/// Warns about Secrets in clear that belong to no cluster: secret sources with these `names` that
/// the run does not use, and what the hub applies as its `resources`.
pub fn unsealed_secrets(
    names: &BTreeSet<String>,
    resources: &BTreeSet<String>,
    clusters: &[Cluster],
    sources: &SecretSources<'_>,
) -> Vec<Diagnostic> {
    let package = sources.sealer.package;
    let named =
        names.iter().flat_map(|name| package.foreign_named(name)).map(|(_, item)| (item, true));
    // With a hub, the check of the package's listing reports these.
    let has_no_hub =
        !clusters.is_empty() && clusters.iter().all(|cluster| !cluster.layout.has_hub());
    let stray = package
        .items
        .iter()
        .filter(|item| has_no_hub && !item.path.contains('/'))
        .map(|item| (item, true));
    let resources = resources
        .iter()
        .chain(&package.listed_files)
        .filter(|file| !package.is_generated_file(file));
    let applied =
        package.build_of(resources.map(String::as_str)).items.into_iter().map(|item| (item, false));
    let clear = applied
        .chain(named)
        .chain(stray)
        .filter(|(item, _)| !sources.has_sealed(item) && is_in_clear(item));
    let clear: BTreeMap<_, _> =
        clear.map(|found @ (item, _)| ((item.location(), item.index), found)).collect();
    let warn = |(item, is_secret_source): (&Item<'_>, bool)| {
        let cause = format!("{} is in clear, and this run does not seal it", item.identity);
        let remedy = format!(
            "before you commit, name it in a `seal` field and render, or run `{} {}` in the package's folder",
            encrypt_to(&[]),
            shell_word(&item.location())
        );
        Diagnostic {
            fails_check: is_secret_source,
            ..Diagnostic::warning(cause, remedy).in_file(&item.path)
        }
    };
    clear.into_values().map(warn).collect()
}

pub(super) fn is_in_clear(item: &Item<'_>) -> bool {
    item.is_secret()
        && !item.is_generated()
        && !item.marks.is_sealed
        && sops::entries(&item.object()).next().is_some()
}

pub(super) fn encrypt_to(recipients: &[&str]) -> String {
    format!(
        "sops encrypt -i --encrypted-regex '{}' --age {}",
        sops::VALUES_REGEX,
        recipient_list(recipients)
    )
}

pub(super) fn recipient_list(recipients: &[&str]) -> String {
    if recipients.is_empty() { "RECIPIENT".to_owned() } else { recipients.join(",") }
}
