//! No cluster syncs a secret source that this function seals, since only the hub can decrypt one.

use crate::check::run::Run;
use crate::check::synced::{Reader, Synced};
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::Decryptor;

pub fn check(run: &Run<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for item in run.package.items.iter().filter(|item| item.is_secret() && !item.is_generated()) {
        let is_ours_to_seal = item.marks.was_sealed_by_us || !item.marks.is_sealed;
        if let Some(Reader::Cluster(_, folder)) = synced.reader_of(&item.path)
            && folder.decryptor != Decryptor::Hub
            && synced.manifests.contains(&item.path)
            && !item.is_local_config
            && is_ours_to_seal
            && run.fleet.is_input(item)
        {
            let cause = format!(
                "this secret source is in {}, which a cluster syncs but could not decrypt",
                folder.path
            );
            let remedy = "move it to the top of the package";
            errors.push(Diagnostic::new(Code::APPLIED_INPUT, cause, remedy).in_file(&item.path));
        }
    }
    errors
}
