//! The entries of `spec.sealed` and `spec.generated`, as a config's file has them.

use indexmap::IndexMap;

use crate::krm::ObjectExt;
use crate::plan::EmbeddedSecrets;
use crate::secrets::Embedding;
use crate::yaml::{self, Node};

/// What `seal` does to one entry.
pub struct EntryChange {
    /// `sealed` or `generated`.
    pub field: &'static str,
    /// That of the Secret or the cluster.
    pub name: String,
    pub action: EntryAction,
}

pub enum EntryAction {
    Added,
    Updated,
    Removed,
    /// It is no longer needed, but an overlay cannot remove it.
    StaysInBase,
    /// The overlay's cluster has the key of the base's.
    Inherited,
}

/// Writes into `config` whatever it does not inherit from `base`. Returns whether that changed it.
pub fn store(embedded: EmbeddedSecrets, base: &Node, config: &mut Node) -> bool {
    let before = config["spec"].clone();
    let sealed = Node::List(embedded.sources.into_values().collect());
    // kustomize replaces a list as a whole, and merges a map.
    if sealed.items() != base["sealed"].items() || !before["sealed"].is_null() {
        config.entry("spec").set("sealed", sealed);
    }
    let inherited = by_key(&base["generated"]);
    let own = embedded
        .generated
        .into_iter()
        .filter(|(key, secret)| inherited.get(&**key) != Some(&secret));
    match Node::pairs(own) {
        own if !own.entries().is_empty() => config.entry("spec").set("generated", own),
        _ if before["generated"].entries().is_empty() => {}
        _ => {
            config.entry("spec").remove("generated");
        }
    }
    // kustomize quotes in its own way.
    let as_json =
        |spec: &Node| serde_json::from_str::<serde_json::Value>(&yaml::to_json(spec)).ok();
    as_json(&config["spec"]) != as_json(&before)
}

fn by_key(map: &Node) -> IndexMap<&str, &Node> {
    map.entries().iter().map(|(key, value)| (&**key, value)).collect()
}

/// `spec` is the config's before the run, and `base` is what it inherits.
pub fn changes(spec: &Node, new: &Embedding, base: &Node) -> Vec<EntryChange> {
    let Embedding { secrets, unused } = new;
    let sources = spec["sealed"].items().iter().map(|secret| (secret.name(), secret)).collect();
    let mut changes = Vec::new();
    let mut add = |field, name: &str, action| {
        changes.push(EntryChange { field, name: name.to_owned(), action })
    };
    for (field, old, new) in [
        ("sealed", sources, &secrets.sources),
        ("generated", by_key(&spec["generated"]), &secrets.generated),
    ] {
        for (name, secret) in new {
            match old.get(name.as_str()) {
                None => add(field, name, EntryAction::Added),
                Some(old) if *old != secret => add(field, name, EntryAction::Updated),
                Some(_) => {}
            }
        }
        for name in old.keys().filter(|name| !new.contains_key(**name)) {
            let is_in_base = !base[field][name].is_null();
            add(
                field,
                name,
                if is_in_base { EntryAction::StaysInBase } else { EntryAction::Removed },
            );
        }
    }
    for (name, _) in base["generated"].entries() {
        if secrets.generated.contains_key(&**name) && !unused.iter().any(|other| other == name) {
            add("generated", name, EntryAction::Inherited);
        }
    }
    changes
}
