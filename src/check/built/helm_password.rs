//! No built HelmRelease has a password or token among its values. The render sees only the folders
//! that the config names, and not those behind the user's own Kustomizations.

use super::view::BuiltSite;
use crate::check::leaks::helm_release;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::applied::{AppliedFolder, Manifest};

pub fn check(folder: &AppliedFolder, site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    // Before substitution, since a variable may come from a Secret.
    let templates = folder.templates.iter().filter(|each| !each.is_generated());
    templates.filter_map(|template| check_release(template, folder, site)).collect()
}

fn check_release(
    template: &Manifest,
    folder: &AppliedFolder,
    site: &BuiltSite<'_>,
) -> Option<Diagnostic> {
    let password = helm_release::password_in(&template.object)?;
    // A patch may have the value, and the render names that file.
    let mut files = [&template.file].into_iter().chain(folder.inputs.files.keys());
    let file = files.find(|file| (site.text_of)(file).contains(password.text));
    let file = file.unwrap_or(&template.file);
    let error = Diagnostic::new(Code::CLEAR_SECRET, password.cause, helm_release::REMEDY);
    Some(error.in_file(file).unless_allowed((site.in_package)(file)))
}
