//! A function sees only its package's manifests, so a withdrawal may have missed other files.

use indexmap::IndexSet;

use crate::check::run::Run;
use crate::diagnostic::{Diagnostic, abbreviate};
use crate::krm::{Change, path};
use crate::package::{NewItem, WriteOrder};
use crate::plan::key::Withdrawals;

pub fn note(run: &Run<'_>, withdrawals: &Withdrawals<'_>) -> Option<Diagnostic> {
    let invocation = &run.package.invocation;
    let is_new_key =
        |change: &Change<NewItem>| matches!(change, Change::Replace(new) if is_key(new));
    if invocation.folder.is_some()
        || withdrawals.is_empty()
        || !run.changes.existing.iter().any(is_new_key)
    {
        return None;
    }
    let folders = run.clusters.iter().flat_map(|view| view.synced_folders);
    let outside: IndexSet<&str> =
        folders.map(|folder| &*folder.path).filter(|folder| path::is_outside(folder)).collect();
    let mut unseen = abbreviate(&Vec::from_iter(outside), 5);
    unseen.push("any file that is not a manifest".to_owned());
    Some(Diagnostic::note(format!(
        "This host does not show {}. Run `{}` in a checkout to take the withdrawn key off those too.",
        unseen.join(", "),
        invocation.rekey_command()
    )))
}

fn is_key(item: &NewItem) -> bool {
    item.order == WriteOrder::Key
}
