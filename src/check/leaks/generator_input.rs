//! No kustomization makes or patches a Secret with a secret value in clear.

use super::clear_secret::sets_clear_value;
use super::leak::{Leak, Remedy};
use super::secret_value::is_secret;
use crate::api::kustomization_file::{FileOrText, KustomizationFile};
use crate::api::sops::CIPHERTEXT_PREFIX;
use crate::krm::{ObjectExt, path};
use crate::package::{File, Package};
use crate::yaml;

const IN_CLEAR: &str = "a `secretGenerator` reads this file, which is in clear";

/// The leaks in the kustomization in `file`, and in the files that it reads.
pub fn find(kustomization: &KustomizationFile, file: &str, package: &Package<'_>) -> Vec<Leak> {
    let folder = path::folder(file);
    let mut leaks = Vec::new();
    for generator in kustomization.generators.iter().filter(|each| each.identity.kind == "Secret") {
        if generator.literals.iter().any(|literal| is_secret_line(literal)) {
            let cause = "a `secretGenerator` has a secret among its `literals`, in clear";
            let remedy = Remedy::Other("move it to an encrypted file under `envs`");
            leaks.push(Leak::new(file, cause, remedy));
        }
        for input in &generator.inputs {
            leaks.extend(in_input(&path::join(folder, &input.file), input.key.as_deref(), package));
        }
    }
    for patch in
        kustomization.patches.iter().filter(|patch| patch.target["kind"].text() == "Secret")
    {
        if let FileOrText::File(input) = &patch.source {
            leaks.extend(in_patch(&path::join(folder, input), package));
        }
    }
    leaks
}

/// All of the file is the value of `key`. Without one, each line has a key and a value.
fn in_input(file: &str, key: Option<&str>, package: &Package<'_>) -> Option<Leak> {
    let text = match package.text_of(file) {
        File::Text(text) => text,
        // It is binary, and whatever sops writes is text.
        File::Unknown if package.has_file(file) => {
            return Some(Leak::new(file, IN_CLEAR, Remedy::SealWholeFile));
        }
        File::Unknown | File::Missing | File::Link => return None,
    };
    if text.contains(CIPHERTEXT_PREFIX) {
        let is_dotenv = text.contains("\nsops_");
        let mut lines = text.lines().filter(|line| !line.starts_with("sops_"));
        if is_dotenv && lines.any(is_secret_line) {
            let remedy = Remedy::Other(
                "decrypt the file with `sops decrypt -i --ignore-mac` and render, which prints the command that encrypts every line",
            );
            return Some(Leak::new(file, "this encrypted file has a line in clear", remedy));
        }
        return None;
    }
    let has_secret = match key {
        Some(key) => is_secret(key, &text),
        None => text.lines().any(is_secret_line),
    };
    has_secret.then(|| Leak::new(file, IN_CLEAR, Remedy::SealWholeFile))
}

fn is_secret_line(line: &str) -> bool {
    let Some((key, value)) = line.trim().split_once('=') else { return false };
    !key.starts_with('#') && is_secret(key, value.trim_matches(['"', '\'']))
}

fn in_patch(file: &str, package: &Package<'_>) -> Option<Leak> {
    let patch = yaml::parse(&package.text_of(file).into_text()).ok()?;
    // One that says that it is a Secret is found as a manifest.
    if patch.kind() == "Secret" || !sets_clear_value(&patch) {
        return None;
    }
    let remedy = Remedy::Other("move the value to a Secret of its own, and encrypt that");
    Some(Leak::new(file, "this patch gives a Secret a value in clear", remedy))
}
