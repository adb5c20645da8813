//! Says what could not be checked.

use crate::diagnostic::Diagnostic;
use crate::plan::applied::{AppliedFolder, Outcome};

pub fn notes(folder: &AppliedFolder) -> Vec<Diagnostic> {
    let name = &folder.sync.name;
    let mut unseen = Vec::new();
    match &folder.outcome {
        Outcome::Unseen(reason) => unseen.push(format!("{name}, since {reason}")),
        Outcome::Skipped => unseen.push(format!("{name}, since Flux does not apply it")),
        Outcome::Built(manifests) if !manifests.is_empty() => {
            for (_, url) in &folder.inputs.remote {
                // A URL's login or query may have a token.
                let address = url.rsplit('@').next().and_then(|rest| rest.split('?').next());
                unseen.push(format!("the remote base {} in {name}", address.unwrap_or_default()));
            }
            for source in &folder.unseen_variables {
                unseen.push(format!("the variables that {name} gets from {source}"));
            }
        }
        _ => {}
    }
    unseen.into_iter().map(|what| Diagnostic::note(format!("Not checked: {what}."))).collect()
}
