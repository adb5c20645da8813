//! Flux can build each folder.

use crate::diagnostic::{Code, Diagnostic, has_error};
use crate::plan::applied::{AppliedFolder, Outcome};

/// `of_variables` may have the cause of a failed substitution, in better words.
pub fn check(folder: &AppliedFolder, of_variables: &[Diagnostic]) -> Option<Diagnostic> {
    match &folder.outcome {
        Outcome::Failed(error) => {
            let is_built = !folder.templates.is_empty();
            if is_built && has_error(of_variables) {
                return None;
            }
            let mut error = error.clone();
            let settings = folder.sync.settings.as_ref();
            if !is_built
                && settings.is_some_and(|each| !each.kustomize["patches"].items().is_empty())
            {
                error.remedy +=
                    &format!(" (the cause may also be in the `patches` of {})", folder.sync.name);
            }
            Some(error)
        }
        // The render warns of a folder that the config names.
        Outcome::Missing => {
            let definition = folder.definition.as_ref()?;
            let cause = format!(
                "{} syncs `{}`, where its source has no files, and Flux fails on a missing folder",
                definition.identity, folder.sync.path
            );
            let remedy = "fix its `path`, which starts at the top of the repository, or what the source ignores";
            Some(Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(&definition.file))
        }
        _ => None,
    }
}
