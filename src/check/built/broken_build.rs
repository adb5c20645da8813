//! Flux can build each folder.

use crate::diagnostic::{Code, Diagnostic};
use crate::plan::applied::{AppliedFolder, Outcome};

/// `of_variables` may have the cause of a failed substitution, in better words.
pub fn check(folder: &AppliedFolder, of_variables: &[Diagnostic]) -> Option<Diagnostic> {
    match &folder.outcome {
        Outcome::Failed(error) => {
            let is_its_cause = |other: &Diagnostic| other.is_error() && other.file == error.file;
            (!of_variables.iter().any(is_its_cause)).then(|| error.clone())
        }
        // The render warns of a folder that the config names.
        Outcome::Missing => {
            let definition = folder.definition.as_ref()?;
            let cause = format!(
                "{} syncs `{}`, where the repository has no files, and Flux fails on a missing folder",
                definition.identity, folder.sync.path
            );
            let remedy = "fix its `path`, which starts at the top of the repository";
            Some(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(&definition.file))
        }
        _ => None,
    }
}
