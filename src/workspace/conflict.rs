//! Settles a merge conflict that has only generated lines on both sides.
//!
//! The result only stands in for the last render. The run then writes what the config asks for.

use std::collections::BTreeSet;
use std::path::Path;

use crate::krm::{ObjectExt, conflict_in};
use crate::layout::{self, ItemId, RESOURCE_COMMENT, SUBPACKAGE_COMMENT, annotation};
use crate::package::is_listing;
use crate::yaml::{self, Node};

pub enum Settled {
    Text(String),
    /// The lines that Git has merged around the conflict may belong to either side's ciphertext.
    Discarded,
}

/// `None` if the file has no conflict, or one that the user has to resolve.
pub fn settle(file: &Path, text: &str) -> Option<Settled> {
    conflict_in(text)?;
    let ours = resolve(text, |ours, _| Some(ours.concat()))?;
    let theirs = resolve(text, |_, theirs| Some(theirs.concat()))?;
    let [our_objects, their_objects] = [&ours, &theirs].map(|side| objects_in(side));
    let (our_objects, their_objects) = our_objects.zip(their_objects)?;
    if our_objects.iter().any(is_listing) {
        let folder = file.parent()?;
        return resolve(text, |ours, theirs| join_entries(ours, theirs, folder)).map(Settled::Text);
    }
    let all = || our_objects.iter().chain(&their_objects);
    if !all().all(follows_from_config) || own_rules(&our_objects) != own_rules(&their_objects) {
        return None;
    }
    Some(if all().any(Node::is_sealed) { Settled::Discarded } else { Settled::Text(ours) })
}

fn objects_in(text: &str) -> Option<Vec<Node>> {
    let objects = Vec::from_iter(yaml::documents(text).ok()?.into_iter().map(|(_, object)| object));
    (!objects.is_empty()).then_some(objects)
}

/// A key, and the records of withdrawn keys and removed entries, have what no config says.
fn follows_from_config(object: &Node) -> bool {
    let id = object.annotation(annotation::ID).map(ItemId::stored);
    id.is_some_and(|id| ![ItemId::KEY, ItemId::RECORD, layout::readers_id()].contains(&id))
}

/// The user's rules in a `.sops.yaml`.
fn own_rules(objects: &[Node]) -> Vec<&Node> {
    let rules = objects.iter().flat_map(|object| object["creation_rules"].items());
    rules.filter(|rule| !rule["path_regex"].is_null()).collect()
}

/// The entries of both sides, without those whose file the merge has deleted.
fn join_entries(ours: &[&str], theirs: &[&str], folder: &Path) -> Option<String> {
    let mut joined = String::new();
    for line in BTreeSet::from_iter(ours.iter().chain(theirs)) {
        let entry = line.trim().strip_prefix("- ")?;
        let (entry, comment) = entry.split_once(" # ").unwrap_or((entry, ""));
        if !layout::is_hub_file(entry) && ![RESOURCE_COMMENT, SUBPACKAGE_COMMENT].contains(&comment)
        {
            return None;
        }
        if folder.join(entry).exists() {
            joined += line;
        }
    }
    Some(joined)
}

/// The text, with what `choose` makes of the two sides in place of each conflict.
fn resolve(text: &str, choose: impl Fn(&[&str], &[&str]) -> Option<String>) -> Option<String> {
    let mut resolved = String::new();
    let mut lines = text.split_inclusive('\n');
    while let Some(line) = lines.next() {
        if !line.starts_with("<<<<<<< ") {
            resolved += line;
            continue;
        }
        let before = Vec::from_iter(lines.by_ref().take_while(|line| line.trim_end() != "======="));
        let theirs =
            Vec::from_iter(lines.by_ref().take_while(|line| !line.starts_with(">>>>>>> ")));
        // With `diff3`, the common ancestor comes between them.
        let ours = before.split(|line| line.starts_with("||||||| ")).next()?;
        resolved += &choose(ours, &theirs)?;
    }
    Some(resolved)
}
