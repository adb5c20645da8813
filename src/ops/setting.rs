//! `--set FIELD=VALUE`: one change to a config's `spec`.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};

use crate::yaml::{self, Node};

#[derive(Clone)]
pub struct Setting {
    /// Keys of maps, and names of entries of lists.
    path: Vec<String>,
    /// Null removes the field.
    value: Node,
}

impl FromStr for Setting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Setting, &'static str> {
        let usage = "write it like `groups.dev.flux.version=v2.9.0`, with a value in YAML";
        // An empty value is more often an unset variable than a wish.
        let (field, value) =
            text.split_once('=').filter(|(_, value)| !value.trim().is_empty()).ok_or(usage)?;
        let path = Vec::from_iter(
            field.strip_prefix("spec.").unwrap_or(field).split('.').map(str::to_owned),
        );
        if path.iter().any(String::is_empty) {
            return Err(usage);
        }
        Ok(Setting { path, value: yaml::parse(value).map_err(|_| usage)? })
    }
}

impl Setting {
    pub fn apply(&self, spec: &mut Node) -> Result<()> {
        let Some((last, parents)) = self.path.split_last() else { return Ok(()) };
        // A misspelt group would change nothing, and its wave would pass.
        if let [groups, name, ..] = parents
            && groups == "groups"
        {
            ensure!(
                spec["groups"].get(name).is_some(),
                "--set: there is no group `{name}`; create it first, with `--set groups.{name}={{}}`"
            );
        }
        let mut node = spec;
        for (depth, key) in parents.iter().enumerate() {
            node = match node {
                Node::List(entries) => {
                    let entry = entries
                        .iter_mut()
                        .find(|entry| entry["name"].as_str().or(entry.as_str()) == Some(key));
                    let entry = entry.with_context(|| {
                        format!(
                            "--set: `{}` has no entry named `{key}`",
                            parents[..depth].join(".")
                        )
                    })?;
                    // A name alone is short for a map.
                    if !entry.is_map() {
                        *entry = Node::pairs([("name", key)]);
                    }
                    entry
                }
                _ => node.entry(key.as_str()),
            };
            ensure!(
                node.as_str().is_none(),
                "--set: `{}` has no fields",
                parents[..=depth].join(".")
            );
        }
        ensure!(
            !matches!(node, Node::List(_)),
            "--set: `{}` is a list; name a field of one of its entries",
            parents.join(".")
        );
        if self.value.is_null() {
            node.remove(last);
        } else {
            node.set(last.as_str(), self.value.clone());
        }
        Ok(())
    }
}
