//! The rules for a run that writes several packages.

use std::collections::HashSet;

use super::rendered::RenderedPackage;
use crate::check;
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::layout::LISTING;
use crate::workspace::Edit;
use crate::workspace::{Workspace, text};

pub fn check(packages: &[RenderedPackage], workspace: &Workspace) -> Vec<Diagnostic> {
    let mut found =
        Vec::from_iter(packages.iter().find_map(|package| unlisted(package, workspace)));
    if packages.len() > 1 {
        let ownership: Vec<_> =
            packages.iter().map(|each| (&*each.path, &each.ownership)).collect();
        found.extend(check::package_conflicts(&ownership));
        found.extend(written_twice(packages));
    }
    let before = packages.iter().map(|each| each.bytes).fold(workspace.bytes, u64::max);
    let growth = packages.iter().flat_map(|each| &each.edits).map(Edit::growth).sum();
    found.extend(text::check_result_size(before.saturating_add_signed(growth)));
    found
}

/// A new package below a rendered one reaches the hub only once that one lists it.
fn unlisted(package: &RenderedPackage, workspace: &Workspace) -> Option<Diagnostic> {
    package.edits.iter().find(|edit| edit.path == LISTING && edit.old.is_none())?;
    let parent = workspace.locator.rendered_around(package.root.parent()?)?;
    (!workspace.packages.contains(parent)).then(|| {
        let parent = shell_word(&workspace.path_to(parent));
        Diagnostic::new(
            Code::UNLISTED_MANIFEST,
            format!("this package is inside the one in {parent}, which does not list it yet"),
            "render that one too, unless a hub syncs this folder by itself",
        )
    })
}

fn written_twice(packages: &[RenderedPackage]) -> Vec<Diagnostic> {
    let mut files = HashSet::new();
    let mut errors = Vec::new();
    for file in packages.iter().flat_map(RenderedPackage::files) {
        if !files.insert(file.clone()) {
            let cause = "two packages would both write this file";
            errors.push(
                Diagnostic::new(Code::FILE_CONFLICT, cause, "render the inner one first")
                    .in_file(&file),
            );
        }
    }
    errors
}
