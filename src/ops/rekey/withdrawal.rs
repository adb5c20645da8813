//! `rekey --withdraw`: takes keys out of every `hub.recipients`.

use std::collections::HashSet;

use anyhow::{Result, anyhow, ensure};

use super::config_files::ConfigFiles;
use crate::config::rules;
use crate::workspace::Workspace;
use crate::yaml::Node;

pub fn stage(keys: &[String], config_files: &ConfigFiles, workspace: &mut Workspace) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    for key in keys {
        rules::recipient(key).map_err(|problem| anyhow!("--withdraw: {problem}"))?;
    }
    ensure!(
        config_files.plugins.is_empty(),
        "--withdraw does not edit a config for kustomize; take the key out of `hub.recipients`, and run this without it"
    );
    let mut found = HashSet::new();
    workspace.edit_configs(|spec| remove(spec, keys, &mut found))?;
    for key in keys {
        ensure!(
            found.contains(key),
            "no config here lists {key} in `hub.recipients`; run this at the top of the repository"
        );
    }
    Ok(())
}

/// A group and a cluster may have a `hub` of their own.
fn remove(node: &mut Node, keys: &[String], found: &mut HashSet<String>) -> Result<()> {
    let listed = node["hub"]["recipients"].items().iter().cloned();
    let (gone, kept): (Vec<Node>, Vec<Node>) =
        listed.partition(|key| keys.iter().any(|each| each == key.text()));
    if !gone.is_empty() {
        ensure!(
            !kept.is_empty() || !node["hub"]["keyFrom"].is_null(),
            "that is the only key of `hub.recipients`; add another one first"
        );
        found.extend(gone.iter().map(|key| key.text().to_owned()));
        node.entry("hub").set("recipients", Node::List(kept));
    }
    match node {
        Node::Map(entries) => {
            entries.iter_mut().try_for_each(|(_, value)| remove(value, keys, found))
        }
        Node::List(items) => items.iter_mut().try_for_each(|item| remove(item, keys, found)),
        _ => Ok(()),
    }
}
