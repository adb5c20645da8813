//! A cluster leaves the config only after it is retired.

use super::run::Run;
use crate::diagnostic::{Code, Diagnostic, abbreviate};

/// Its files are kept, since it may have been renamed by mistake.
pub fn check(Run { package, forgotten, .. }: &Run<'_>) -> Option<Diagnostic> {
    let is_running = |name: &&&str| package.has_objects_of(name) && !package.is_retired(name);
    let running: Vec<_> = forgotten.iter().filter(is_running).collect();
    if running.is_empty() {
        return None;
    }
    let names = abbreviate(&running, 20).join(", ");
    Some(Diagnostic::new(
        Code::FORGOTTEN_CLUSTER,
        format!("the package has files for {names}, which no config here names, so they are kept"),
        "to retire a cluster, or the old name of one, list it with `state: absent`",
    ))
}
