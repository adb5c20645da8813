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
use crate::yaml::Node;

pub struct SetOptions {
    pub dir: PathBuf,
    pub name: String,
    /// Each key with its value.
    pub values: Vec<(String, Plaintext)>,
}

pub fn set(SetOptions { dir, name, values }: &SetOptions, context: &Context) -> Result<Report> {
    rules::name(name).map_err(|problem| anyhow!("the Secret's name: {problem}"))?;
    let survey = Survey::of(dir, context, |planned| Source::in_package(name, &planned))?;
    if survey.is_blocked() {
        return Ok(Report::of(survey.errors));
    }
    let source = Source::choose(name, survey.packages)?;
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
    let Change { draft, is_same } = match change(&source, name, values, &keyring) {
        Ok(change) => change,
        Err(error) => return Ok(Report::of(vec![error])),
    };
    let Some(stored) = stored else {
        return if is_same {
            Ok(Report::default())
        } else {
            source.store_in_config(draft, dir, context)
        };
    };
    let text = match &stored.text {
        Some(text) if is_same => Ok(text.clone()),
        _ => source.seal(&draft, &stored, &mut keyring),
    };
    match text {
        Ok(text) => {
            let mut report = source.store(text, &stored, dir, &keyring, context)?;
            report.render.diagnostics.extend(added_keys(&source, values));
            Ok(report)
        }
        Err(error) => Ok(Report::of(vec![error])),
    }
}

struct Change {
    draft: Draft,
    /// Whether the Secret is known to be sealed with these very values.
    is_same: bool,
}

fn change(
    source: &Source,
    name: &str,
    values: &[(String, Plaintext)],
    keyring: &Keyring,
) -> Result<Change, Diagnostic> {
    let mut before = None;
    let mut draft = Draft::new(name);
    if let Some(stored) = &source.stored {
        draft = match Draft::open(stored, keyring) {
            Ok(opened) => {
                before = stored.is_sealed().then(|| opened.to_text());
                opened
            }
            Err(reason) => without_key(stored, values, &reason)?,
        };
    }
    for (key, value) in values {
        draft.set(key, value.expose());
    }
    if let Some(servers) = &source.servers {
        kubeconfig::accept(&mut draft, servers)?;
    }
    Ok(Change { is_same: before == Some(draft.to_text()), draft })
}

/// No key is needed if every value is replaced. `reason` says why there is none.
fn without_key(
    stored: &Node,
    values: &[(String, Plaintext)],
    reason: &str,
) -> Result<Draft, Diagnostic> {
    let keys = sops::entries(stored).map(|(_, key, _)| key);
    let kept = Vec::from_iter(keys.filter(|key| values.iter().all(|(given, _)| given != key)));
    if kept.is_empty() {
        return Ok(Draft::emptied(stored));
    }
    Err(Diagnostic::new(
        Code::NEEDS_PRIVATE_KEY,
        format!("cannot decrypt the Secret {} to keep its other values: {reason}", stored.name()),
        format!(
            "set SOPS_AGE_KEY_FILE to a key of `hub.recipients`, or give {} too",
            list_of(&kept)
        ),
    ))
}

/// A misspelt key would leave the old value in use.
fn added_keys(source: &Source, values: &[(String, Plaintext)]) -> Option<Diagnostic> {
    let old = Vec::from_iter(sops::entries(source.stored.as_ref()?).map(|(_, key, _)| key));
    let added =
        Vec::from_iter(values.iter().map(|(key, _)| key.as_str()).filter(|key| !old.contains(key)));
    if added.is_empty() {
        return None;
    }
    Some(Diagnostic::note(format!(
        "Added {} beside {}. `secret edit` removes a key.",
        list_of(&added),
        list_of(&old)
    )))
}
