//! Flux can build every folder that gets synced, from the files that a commit has.

use crate::api::kustomization_file::KustomizationFile;
use crate::check::synced::Synced;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::package::{File, Package};
use crate::yaml;

pub fn check(package: &Package<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for failure in &synced.failures {
        let file = failure.file.as_deref().unwrap_or_default();
        if !package.disk.is_git_ignored(file) {
            errors.push(with_position(failure.clone(), file, package));
        }
    }
    for (file, kustomization) in &synced.kustomizations {
        if !package.disk.is_git_ignored(file) {
            errors.extend(absent_inputs(file, kustomization, package));
        }
    }
    errors
}

/// Adds where the file stops being YAML, if it does.
fn with_position(mut failure: Diagnostic, file: &str, package: &Package<'_>) -> Diagnostic {
    if package.in_file(file).next().is_none()
        && let Err(error) = yaml::documents(&package.disk.read(file).into_text())
    {
        failure.position = Some(error.position);
    }
    failure
}

/// The build reports a missing resource itself, but opens no other input, and knows nothing of Git.
fn absent_inputs(
    file: &str,
    kustomization: &KustomizationFile,
    package: &Package<'_>,
) -> Vec<Diagnostic> {
    let folder = path::folder(file);
    let inputs = kustomization.input_files().into_iter().map(|input| path::join(folder, input));

    let error = |input: &str, state: &str, remedy: &str| {
        let cause = format!(
            "this kustomization reads {input}, which {state}, so Flux cannot build the folder"
        );
        Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(file)
    };
    let mut errors = Vec::new();
    let mut present = Vec::new();
    for input in inputs {
        if matches!(package.text_of(&input), File::Missing | File::Link) {
            errors.push(error(&input, "is missing or a link", "add the file, or fix that line"));
        } else {
            present.push(input);
        }
    }
    let resources = kustomization.entries().map(|entry| path::join(folder, entry));
    present.extend(resources.filter(|resource| is_file(resource, package)));
    for input in present.iter().filter(|input| package.disk.is_git_ignored(input)) {
        errors.push(error(input, "Git ignores", "commit it, encrypted if it is secret"));
    }
    errors
}

fn is_file(file: &str, package: &Package<'_>) -> bool {
    package.has_file(file) || matches!(package.disk.read(file), File::Text(_))
}
