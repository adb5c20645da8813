//! `secret seal FILE...`: seals Secrets in place, each for whoever reads it.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result};

use super::readers::Readers;
use super::store::Stored;
use super::survey::{Survey, top_of};
use crate::api::secret_values::check_ciphertext;
use crate::api::sops::CIPHERTEXT_PREFIX;
use crate::diagnostic::{Code, Diagnostic, has_error, list_of, one_line};
use crate::krm::ObjectExt;
use crate::ops::Context;
use crate::secrets::{Audience, Draft, Keyring};
use crate::tools::Sops;
use crate::yaml::{self, Node};

pub struct SealOptions {
    pub files: Vec<PathBuf>,
    /// Where the packages are. Without it, they are looked for in the whole checkout.
    pub dir: Option<PathBuf>,
}

/// With an error among `diagnostics`, nothing has been written.
#[derive(Default)]
pub struct SealReport {
    pub files: Vec<SealedFile>,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct SealedFile {
    pub file: PathBuf,
    /// Those that sync it. `None` if it was sealed already.
    pub clusters: Option<Vec<String>>,
}

pub fn seal(options: &SealOptions, context: &Context) -> Result<SealReport> {
    let mut files = Vec::new();
    for shown in &options.files {
        let file =
            shown.canonicalize().with_context(|| format!("cannot open {}", shown.display()))?;
        if files.iter().all(|known: &Stored| known.file != file) {
            files.push(Stored::read(file, shown.clone())?);
        }
    }
    let Some(first) = files.first() else { return Ok(SealReport::default()) };
    let dir = options.dir.clone().unwrap_or_else(|| top_of(&first.file));
    let mut survey = Survey::of(&dir, context, |planned| {
        Vec::from_iter(files.iter().map(|each| Readers::in_package(&each.file, &planned)))
            .into_iter()
    })?;
    if survey.packages.is_empty() {
        return Ok(SealReport { files: Vec::new(), diagnostics: survey.errors });
    }

    let mut report = SealReport::default();
    let mut texts = Vec::new();
    let mut keyring = context.users_keyring();
    for stored in &files {
        let readers =
            Readers::of_all(survey.packages.iter_mut().filter_map(Iterator::next).collect());
        let name = stored.shown.to_string_lossy();
        let text = stored.text.as_deref().unwrap_or_default();
        if is_sealed(text) {
            report.files.push(SealedFile { file: stored.shown.clone(), clusters: None });
            continue;
        }
        match sealed_text(&stored.file, text, &readers, &mut keyring) {
            Ok(text) => texts.push((stored, text)),
            Err(error) => report.diagnostics.push(error.in_file(&name)),
        }
        if !readers.pending.is_empty() {
            let note = format!(
                "The key of {} has yet to be generated. Run `bootstrap-cluster rekey`, which adds it to {name}.",
                list_of(&readers.pending)
            );
            report.diagnostics.push(Diagnostic::note(note));
        }
        report
            .files
            .push(SealedFile { file: stored.shown.clone(), clusters: Some(readers.clusters) });
    }
    if !has_error(&report.diagnostics) {
        texts.iter().try_for_each(|(stored, text)| stored.replace(text))?;
    }
    Ok(report)
}

/// A Secret with a value that was added to its sealed file by hand is not.
fn is_sealed(text: &str) -> bool {
    let is_hidden = |secret: &Node| secret.is_sealed() && check_ciphertext(secret).is_ok();
    let documents = yaml::documents(text).unwrap_or_default();
    !documents.is_empty() && documents.iter().all(|(_, object)| is_hidden(object))
}

fn sealed_text(
    file: &Path,
    text: &str,
    readers: &Readers,
    keyring: &mut Keyring,
) -> Result<String, Diagnostic> {
    if text.contains(CIPHERTEXT_PREFIX) {
        let remedy = "take out what is in clear, and add it with `bootstrap-cluster secret edit`";
        return Err(Diagnostic::new(
            Code::INVALID_SECRET,
            "only a part of this file is sealed",
            remedy,
        ));
    }
    let draft = Draft::parse(text)?;
    if !readers.keyless.is_empty() {
        let cause = format!("{} has no key to decrypt it with", list_of(&readers.keyless));
        return Err(Diagnostic::new(Code::INVALID_SECRET, cause, "give it one with `cluster.key`"));
    }
    let recipients = match &readers.package {
        _ if readers.needs_own_rules => Vec::new(),
        Some(package) if readers.clusters.is_empty() => package.recipients.clone(),
        _ => Vec::from_iter(readers.recipients.iter().cloned()),
    };
    if recipients.is_empty() {
        return Sops::new().and_then(|sops| sops.encrypt_by_rules(file, &draft.without_copies())).map_err(|error| {
            let cause = format!("no config knows the keys of whoever reads it, and {}", one_line(&error));
            Diagnostic::new(Code::MISSING_RECIPIENT, cause, "move it to a folder that a cluster syncs, or add a rule for it to your .sops.yaml")
        });
    }
    let audience = Audience { recipients: &recipients, is_secret_source: readers.is_secret_source };
    draft.seal(&file.to_string_lossy(), &audience, keyring, SystemTime::now())
}
