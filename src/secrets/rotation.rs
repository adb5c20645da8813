//! Finds what a change of the hub's keys has left behind.

use std::collections::HashSet;

use super::sealer::RECIPIENTS_FIELD;
use super::sops;
use crate::diagnostic::{Diagnostic, abbreviate};
use crate::package::Package;
use crate::plan::Cluster;

/// A cluster that no config names is not sealed again, but the hub still applies its steps.
pub fn left_out_of_rotation(
    forgotten: &[&str],
    clusters: &[Cluster],
    package: &Package<'_>,
) -> Option<Diagnostic> {
    let first = clusters.first().filter(|_| !forgotten.is_empty())?;
    let current: HashSet<&str> =
        clusters.iter().flat_map(|cluster| cluster.hub.recipients()).collect();
    let has_other_keys = |name: &&&str| {
        let mut sealed = package.generated_for(name).filter(|(_, item)| item.marks.is_sealed);
        sealed.any(|(_, item)| {
            sops::recipients(&item.object()).iter().any(|key| !current.contains(key))
        })
    };
    let names: Vec<&&str> = forgotten.iter().filter(has_other_keys).collect();
    (!names.is_empty() && !current.is_empty()).then(|| {
        let cause = format!("the files of {} are sealed to a key that is not among these, since no config names them", abbreviate(&names, 20).join(", "));
        let remedy = "before you retire that key, name them in a config again and render with it";
        first.locate(Diagnostic::warning(cause, remedy).at(RECIPIENTS_FIELD))
    })
}

/// The hub keys that the cluster's key is sealed to until now.
pub(super) fn stored_recipients(cluster: &Cluster, package: &Package<'_>) -> Vec<String> {
    let key = package.generated_key_of(&cluster.name).map(|item| item.object()).unwrap_or_default();
    sops::recipients(&key).into_iter().map(str::to_owned).collect()
}
