//! The `--cluster` and `--group` flags of the commands that read a plan.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use crate::diagnostic::did_you_mean;
use crate::plan::Cluster;

/// With neither, it has every cluster.
#[derive(Default)]
pub struct Selection {
    pub cluster: Option<String>,
    pub group: Option<String>,
}

impl Selection {
    pub fn is_narrowed(&self) -> bool {
        self.cluster.is_some() || self.group.is_some()
    }

    pub fn has(&self, cluster: &Cluster) -> bool {
        self.cluster.as_ref().is_none_or(|name| *name == cluster.name)
            && self.group.as_ref().is_none_or(|group| cluster.groups.contains(group))
    }

    /// Fails if it has none of `all`, since a gate must not pass for a misspelt name.
    pub fn check(&self, all: &[&Cluster]) -> Result<()> {
        check(
            self.cluster.as_deref(),
            &Vec::from_iter(all.iter().map(|cluster| cluster.name.as_str())),
        )?;
        let Some(group) = &self.group else { return Ok(()) };
        let present = all.iter().filter(|cluster| !cluster.is_absent());
        let known: BTreeSet<&str> =
            present.flat_map(|cluster| &cluster.groups).map(String::as_str).collect();
        ensure!(
            known.contains(group.as_str()),
            "no cluster is in a group named `{group}`; {}",
            did_you_mean(group, known)
        );
        Ok(())
    }
}

/// Fails if there is no cluster, or if `wanted` is not among `names`.
pub fn check(wanted: Option<&str>, names: &[&str]) -> Result<()> {
    if names.is_empty() {
        bail!(
            "the folder has no config that names a cluster; run `bootstrap-cluster init`, or name the package's folder"
        );
    }
    if let Some(name) = wanted
        && !names.contains(&name)
    {
        bail!(
            "the config has no cluster named `{name}`; {}",
            did_you_mean(name, names.iter().copied())
        );
    }
    Ok(())
}
