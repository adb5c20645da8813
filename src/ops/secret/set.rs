//! `secret set NAME KEY...`: creates or changes a secret source, and renders.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};

use super::kubeconfig;
use super::source::Source;
use super::store::Report;
use super::survey::Survey;
use crate::api::sops;
use crate::config::rules;
use crate::diagnostic::{Code, Diagnostic, list_of};
use crate::krm::ObjectExt;
use crate::ops::Context;
use crate::plan::Plaintext;
use crate::secrets::{Draft, Keyring};

pub struct SetOptions {
    pub dir: PathBuf,
    pub name: String,
    /// Each key with its value.
    pub values: Vec<(String, Plaintext)>,
}

pub fn set(SetOptions { dir, name, values }: &SetOptions, context: &Context) -> Result<Report> {
    rules::name(name)
        .map_err(|problem| anyhow!("the Secret's name: {}; {}", problem.cause, problem.remedy))?;
    let survey = Survey::of(dir, context, |planned| Source::in_package(name, &planned))?;
    if survey.is_blocked() {
        return Ok(Report::of(survey.errors));
    }
    let source = Source::choose(name, survey.packages)?;
    if source.is_kubeconfig {
        values.iter().try_for_each(|(_, value)| kubeconfig::check(value.expose()))?;
    }
    let stored = source.read(dir)?;
    if let Some(stored) = &stored
        && let Some(text) = &stored.text
    {
        let file = stored.shown.display();
        ensure!(source.stored.is_some(), "{file} is in the way of the new Secret; rename it");
        ensure!(
            Draft::can_replace(text),
            "only sops can keep all that {file} has; run `bootstrap-cluster secret edit {name}`"
        );
    }

    let mut keyring = context.keyring_with_command();
    let (mut draft, is_whole) = match open(&source, name, values, &keyring) {
        Ok(opened) => opened,
        Err(error) => return Ok(Report::of(vec![error])),
    };
    let before = draft.to_text();
    for (key, value) in values {
        draft.set(key, value.expose());
    }
    let is_same = is_whole
        && draft.to_text() == before
        && source.stored.as_ref().is_some_and(ObjectExt::is_sealed);
    let Some(stored) = stored else {
        return if is_same {
            Ok(Report::default())
        } else {
            source.store_in_config(draft, dir, context)
        };
    };
    let text = stored
        .text
        .clone()
        .filter(|_| is_same)
        .map_or_else(|| source.seal(&draft, &stored, &mut keyring), Ok);
    match text {
        Ok(text) => source.store(text, &stored, dir, &keyring, context),
        Err(error) => Ok(Report::of(vec![error])),
    }
}

/// The Secret, and whether it has its old values. No key is needed if all of them are replaced.
fn open(
    source: &Source,
    name: &str,
    values: &[(String, Plaintext)],
    keyring: &Keyring,
) -> Result<(Draft, bool), Diagnostic> {
    let Some(stored) = &source.stored else { return Ok((Draft::new(name), false)) };
    let reason = match Draft::open(stored, keyring) {
        Ok(draft) => return Ok((draft, true)),
        Err(reason) => reason,
    };
    let keys = sops::entries(stored).map(|(_, key, _)| key);
    let kept = Vec::from_iter(keys.filter(|key| values.iter().all(|(given, _)| given != key)));
    if kept.is_empty() {
        return Ok((Draft::emptied(stored), false));
    }
    Err(Diagnostic::new(
        Code::NEEDS_PRIVATE_KEY,
        format!("cannot decrypt the Secret {name} to keep its other values: {reason}"),
        format!(
            "set SOPS_AGE_KEY_FILE to a key of `hub.recipients`, or give {} too",
            list_of(&kept)
        ),
    ))
}
