//! Flux can decrypt, and the API server accepts, every Secret in a folder that gets synced.

use crate::api::{secret_values, sops};
use crate::check::leaks::{has_clear_value, seal_command};
use crate::check::synced::{Reader, Synced};
use crate::diagnostic::{Code, Diagnostic, shell_word};
use crate::krm::Identity;
use crate::krm::ObjectExt;
use crate::package::Package;
use crate::yaml::Node;

pub fn check(package: &Package<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (file, object) in synced.objects_mentioning("Secret", package) {
        let is_substituted = matches!(
            synced.reader_of(file),
            Some(Reader::Cluster(_, folder)) if folder.is_substituted
        );
        if Identity::of(&object).is("", "Secret")
            && let Err(error) = check_values(&object, is_substituted)
        {
            errors.push(error.in_file(file));
        }
    }
    for (file, object) in synced.objects_mentioning(sops::CIPHERTEXT_PREFIX, package) {
        if sops::is_ciphertext(&object["kind"]) {
            errors.push(wholly_encrypted(file, synced.reader_of(file), package));
        }
    }
    errors
}

fn check_values(secret: &Node, is_substituted: bool) -> Result<(), Diagnostic> {
    let is_sealed = secret.is_sealed();
    // A secret value in clear is reported as a leak.
    if is_sealed && !has_clear_value(secret) {
        secret_values::check_ciphertext(secret)?;
    }
    // Flux fills in variables after it has decrypted, so ciphertext may hide one.
    let has_variable =
        secret["data"].entries().iter().any(|(_, value)| value.text().contains("${"));
    let may_be_filled_in = has_variable || (is_sealed && is_substituted);
    if !may_be_filled_in {
        secret_values::check_base64(secret)?;
    }
    secret_values::check_size(secret)
}

fn wholly_encrypted(file: &str, reader: Option<Reader<'_>>, package: &Package<'_>) -> Diagnostic {
    let cause =
        "the whole file is encrypted, including its `kind` and name, which Flux has to read first";
    let word = shell_word(file);
    let seal = seal_command::for_manifest(reader, &[], package);
    let remedy = format!("run `sops decrypt -i {word} && {seal} {word}` in the package's folder");
    Diagnostic::new(Code::INVALID_SECRET, cause, remedy).in_file(file)
}
