//! No built Secret has a secret value in clear, whichever file, plugin or variable it comes from.

use super::view::BuiltSite;
use crate::api::{helm_passwords, secret_values, sops};
use crate::check::leaks::has_clear_value;
use crate::diagnostic::{Code, Diagnostic};
use crate::plan::applied::{AppliedFolder, Manifest, Outcome, UNSEEN_VALUE};
use crate::yaml::Node;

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
        // A patch or a generator's input may have the value, and the render names that file.
        let feeds_it = |file: &&String| gives_value(&(site.text_of)(file), &built.object);
        let mut files =
            folder.inputs.files.keys().filter(feeds_it).map(|file| (site.in_package)(file));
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

/// Whether the text has one of the Secret's values, as it is or as base64.
fn gives_value(text: &str, secret: &Node) -> bool {
    let mut values =
        sops::entries(secret).map(|(_, _, value)| value.text()).filter(|value| !value.is_empty());
    values.any(|value| {
        let decoded =
            secret_values::decode(value.as_bytes()).and_then(|bytes| String::from_utf8(bytes).ok());
        text.contains(value) || decoded.is_some_and(|decoded| text.contains(decoded.trim()))
    })
}
