//! Whoever applies a sealed object can decrypt it. The render checks the keys in the folders that
//! the config names, and this rule those of the user's own Kustomizations.

use super::expectations::Expectations;
use crate::api::sops::KeyGroups;
use crate::api::views::KustomizationView;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt};
use crate::plan::applied::AppliedFolder;

pub fn check(folder: &AppliedFolder, expected: &Expectations) -> Vec<Diagnostic> {
    let name = &folder.sync.name;
    let key = key_of(folder, expected);
    let mut found = Vec::new();
    for manifest in folder.manifests().filter(|each| each.object.is_sealed()) {
        let has_key = |key: &str| expected.public_keys.iter().any(|own| own == key);
        let (cause, remedy) = match key {
            _ if !folder.sync.decrypts && folder.definition.is_some() => (
                format!("{name} applies it without `decryption`"),
                format!(
                    "add `decryption: {{provider: sops, secretRef: {{name: {}}}}}` to that Kustomization",
                    expected.key_secret.as_ref().map_or("...", |secret| &secret.name)
                ),
            ),
            _ if !folder.sync.decrypts => (
                format!("{name} does not decrypt"),
                "deliver it through `secrets`, or from a folder inside the package with a key"
                    .to_owned(),
            ),
            Some(key) if !KeyGroups::of(&manifest.object).may_open_with(has_key) => (
                format!("{name} has none of its keys"),
                format!("add the key with `sops rotate -i --add-age {key}`"),
            ),
            None if folder.definition.is_some() => {
                found.push(Diagnostic::note(format!(
                    "Not checked: the keys of {name}, which are not those of the config."
                )));
                continue;
            }
            _ => continue,
        };
        let cause = format!("{} is sealed, and {cause}", manifest.identity);
        found.push(Diagnostic::new(Code::INVALID_SECRET, cause, remedy).in_file(&manifest.file));
    }
    found
}

/// The newest key with which a Kustomization of the user's decrypts, if that is known.
fn key_of<'e>(folder: &AppliedFolder, expected: &'e Expectations) -> Option<&'e String> {
    let definition = &folder.definition.as_ref()?.object;
    let name = KustomizationView::of(definition).decryption_secret?;
    let secret = Identity::new("v1", "Secret", definition.namespace(), name);
    if expected.key_secret == Some(secret) { expected.public_keys.last() } else { None }
}
