//! Under a kpt selector, a hidden file cannot be told from a missing one.

use super::run::Run;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Change;

pub fn check(Run { package, changes, .. }: &Run<'_>) -> Option<Diagnostic> {
    if !package.is_filtered {
        return None;
    }
    let mut outcomes = package.items.iter().zip(&changes.existing);
    let effect = match (
        changes.added.first(),
        outcomes.find(|(_, change)| matches!(change, Change::Remove)),
    ) {
        (Some(new), _) => format!("{} may already exist and would be generated twice", new.path),
        (_, Some((old, _))) => {
            format!("this run cannot tell whether it is safe to remove {}", old.path)
        }
        (None, None) => return None,
    };
    Some(Diagnostic::new(
        Code::FILTERED_RUN,
        format!("kpt has filtered the items, so {effect}"),
        "run this function without `selectors`, `exclude`, `--match-*` or `--exclude-*`",
    ))
}
