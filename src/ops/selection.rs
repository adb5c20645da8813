//! The `--cluster` flag of the commands that read a plan.

use anyhow::{Result, bail};

use crate::diagnostic::did_you_mean;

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
