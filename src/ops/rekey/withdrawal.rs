//! `rekey --withdraw`: takes keys out of every `hub.recipients`.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};

use super::config_files::ConfigFiles;
use crate::config::rules;
use crate::diagnostic::Diagnostic;
use crate::secrets::Keyring;
use crate::workspace::Workspace;
use crate::yaml::Node;

/// The keys of the lists that have changed.
#[derive(Default)]
pub struct Withdrawal {
    gone: HashSet<String>,
    kept: HashSet<String>,
}

impl Withdrawal {
    /// Someone who leaves may mean to give up their own key, so this is no error.
    pub fn lockout_note(&self, keyring: &Keyring) -> Option<Diagnostic> {
        let has_any = |keys: &HashSet<String>| {
            let keys = Vec::from_iter(keys.iter().map(String::as_str));
            !keyring.private_keys_for(&keys).is_empty()
        };
        if self.gone.is_empty() || !has_any(&self.gone) || has_any(&self.kept) {
            return None;
        }
        Some(Diagnostic::note(
            "That is your own key, and none of the remaining ones is on this machine. Commit this only if someone else has one, and can run the next `apply`.",
        ))
    }
}

pub fn stage(
    keys: &[String],
    config_files: &ConfigFiles,
    workspace: &mut Workspace,
) -> Result<Withdrawal> {
    let mut withdrawal = Withdrawal::default();
    if keys.is_empty() {
        return Ok(withdrawal);
    }
    for key in keys {
        rules::recipient(key).map_err(|problem| anyhow!("--withdraw: {problem}"))?;
    }
    ensure!(
        config_files.plugins.is_empty(),
        "--withdraw does not edit a config for kustomize; take the key out of `hub.recipients`, and run this without it"
    );

    workspace.edit_configs(|spec| remove(spec, keys, &mut withdrawal))?;
    for key in keys {
        ensure!(
            withdrawal.gone.contains(key),
            "no config here lists {key} in `hub.recipients`; run this at the top of the repository"
        );
    }
    Ok(withdrawal)
}

/// A group and a cluster may have a `hub` of their own.
fn remove(node: &mut Node, keys: &[String], withdrawal: &mut Withdrawal) -> Result<()> {
    let listed = node["hub"]["recipients"].items().iter().cloned();
    let (gone, kept): (Vec<Node>, Vec<Node>) =
        listed.partition(|key| keys.iter().any(|each| each == key.text()));
    if !gone.is_empty() {
        ensure!(
            !kept.is_empty() || !node["hub"]["keyFrom"].is_null(),
            "that is the only key of `hub.recipients`; add another one first"
        );
        withdrawal.gone.extend(gone.iter().map(|key| key.text().to_owned()));
        withdrawal.kept.extend(kept.iter().map(|key| key.text().to_owned()));
        node.entry("hub").set("recipients", Node::List(kept));
    }
    match node {
        Node::Map(entries) => {
            entries.iter_mut().try_for_each(|(_, value)| remove(value, keys, withdrawal))
        }
        Node::List(items) => items.iter_mut().try_for_each(|item| remove(item, keys, withdrawal)),
        _ => Ok(()),
    }
}
