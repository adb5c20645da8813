//! No built Secret has a secret value in clear, whichever file, plugin or variable it comes from.

use super::view::BuiltSite;
use crate::api::helm_passwords;
use crate::api::sops;
use crate::check::leaks::has_clear_value;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::applied::{AppliedFolder, Manifest, Outcome, UNSEEN_VALUE};

pub fn check(folder: &AppliedFolder, site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let Outcome::Built(manifests) = &folder.outcome else { return Vec::new() };
    let mut errors = Vec::new();
    for (template, built) in folder.templates.iter().zip(manifests.iter()) {
        if !built.identity.is("", "Secret")
            || built.is_generated()
            || sops::has_encrypted_input(&built.object)
        {
            continue;
        }
        let (how, remedy) = if has_clear_value(&template.object) {
            ("is built with a value in clear", "encrypt the file that has the value")
        } else if gets_password(template, built) {
            (
                "gets a password or token from a variable that is in clear",
                "seal the Secret with its value",
            )
        } else {
            continue;
        };
        // The value may be in any of the files, and the render names the one that has it.
        let mut files = folder.inputs.files.keys().map(|file| (site.in_package)(file));
        let allowed = files.find(|file| site.expected.allowed_secrets.contains(file));
        let error =
            Diagnostic::new(Code::CLEAR_SECRET, format!("{} {how}", built.identity), remedy);
        let subject = allowed.unwrap_or_else(|| (site.in_package)(&built.file));
        errors.push(error.in_file(&built.file).unless_allowed(subject));
    }
    errors
}

/// Variables also fill in names and addresses, so this goes by the key.
fn gets_password(template: &Manifest, built: &Manifest) -> bool {
    template.references.is_some()
        && sops::SECTIONS.iter().any(|section| {
            let mut values = built.object[section].clone();
            values.retain(|_, value| !value.text().contains(UNSEEN_VALUE));
            !helm_passwords::find(&values).is_empty()
        })
}
