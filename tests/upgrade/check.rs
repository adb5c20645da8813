//! What counts as a safe upgrade.

use std::fmt;

use crate::support::repo::Repo;
use crate::upgrade::facts::{Facts, Topic};

#[derive(Debug)]
pub enum Failure {
    /// A render did not exit with 0.
    Exit(anyhow::Error),
    Harmed(Vec<(Topic, String)>),
    /// The files that the second render changed.
    Unsettled(Vec<String>),
}

/// Calls `render` twice. `package` is the folder that the hub syncs.
pub fn check_upgrade(
    repo: &Repo,
    package: &str,
    render: impl Fn() -> anyhow::Result<()>,
) -> Result<(), Failure> {
    let before = Facts::of(&repo.snapshot(), package);
    render().map_err(Failure::Exit)?;
    let upgraded = repo.snapshot();
    let violations = Facts::of(&upgraded, package).violations_since(&before);
    if !violations.is_empty() {
        return Err(Failure::Harmed(violations));
    }
    render().map_err(Failure::Exit)?;
    let changed = repo.snapshot().changed_since(&upgraded);
    if changed.is_empty() { Ok(()) } else { Err(Failure::Unsettled(changed)) }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exit(stderr) => writeln!(formatter, "a render failed: {stderr}"),
            Self::Harmed(violations) => violations
                .iter()
                .try_for_each(|(topic, violation)| writeln!(formatter, "{topic:?} {violation}")),
            Self::Unsettled(files) => writeln!(formatter, "the second render changed {files:?}"),
        }
    }
}
