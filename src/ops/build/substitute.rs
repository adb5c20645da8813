//! The second stage: Flux fills in the variables of many objects, for many clusters, in one run.
//!
//! Each object travels inside an entry of its own, since names repeat and Secrets would be masked.
//! A run has one set of variables, so each entry's get a prefix, which the result then loses.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};

use super::failure;
use super::sandbox::Sandbox;
use crate::api::meta::{StringMap, stub};
use crate::diagnostic::Diagnostic;
use crate::krm::ObjectExt;
use crate::layout::LISTING;
use crate::package::CONFIG_API_VERSION;
use crate::plan::applied::Manifest;
use crate::plan::substitution::split_name;
use crate::tools::BuildOptions;
use crate::yaml::{self, Node};

/// The time of a run grows with the square of its entries.
pub const ENTRIES_PER_RUN: usize = 100;
const ENTRIES_FILE: &str = "entries.yaml";
/// No manifest has this in a variable's name.
const PREFIX: &str = "Kq7Zx_";

/// An object, and the variables that it uses.
#[derive(Clone)]
pub struct Entry {
    template: Arc<Manifest>,
    values: BTreeMap<String, String>,
}

pub type Filled = Result<Arc<Manifest>, Diagnostic>;

impl Entry {
    /// `None` if substitution cannot change it.
    pub fn new(template: &Arc<Manifest>, variables: &StringMap) -> Option<Entry> {
        let used = template.references.as_ref()?.iter();
        let used = used.filter_map(|reference| variables.get_key_value(&reference.name));
        let values = used.map(|(name, value)| (name.clone(), value.clone())).collect();
        Some(Entry { template: Arc::clone(template), values })
    }

    fn differs_only_in_values(&self, other: &Entry) -> bool {
        Arc::ptr_eq(&self.template, &other.template) && self.values.keys().eq(other.values.keys())
    }

    fn to_text(&self, number: usize) -> String {
        let mut object = self.template.object.clone();
        rename(&mut object, &|name| {
            if self.values.contains_key(name) {
                format!("{}{name}", prefix(number))
            } else {
                name.to_owned()
            }
        });
        let mut entry = stub(CONFIG_API_VERSION, "Entry", "", &format!("entry-{number}"));
        entry.set("object", object);
        format!("---\n{}", yaml::to_yaml(&entry))
    }
}

/// Clusters that share a build share its objects, which saves comparing them.
impl PartialEq for Entry {
    fn eq(&self, other: &Entry) -> bool {
        Arc::ptr_eq(&self.template, &other.template) && self.values == other.values
    }
}

impl Eq for Entry {}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (Arc::as_ptr(&self.template), &self.values).hash(hasher);
    }
}

/// The result for each of `entries`. Flux stops at the first that fails, so it runs again without it.
pub fn run(entries: &[&Entry], is_strict: bool) -> Result<Vec<Filled>> {
    let mut results: BTreeMap<usize, Filled> = BTreeMap::new();
    while results.len() < entries.len() {
        let mut open = Vec::from_iter(entries.iter().copied().enumerate());
        open.retain(|(number, _)| !results.contains_key(number));
        match run_flux(&open, is_strict)? {
            Ok(built) => {
                for (number, entry) in open {
                    let object =
                        result_of(number, &built).context("flux has left out an object")?;
                    results.insert(number, Ok(Arc::new(entry.template.with_object(object))));
                }
            }
            Err(reason) => {
                let (failed, reason) =
                    failed_entry(&reason, &open).ok_or(anyhow!("flux: {reason}"))?;
                let error = failure::of_substitution(&reason, &failed.template);
                let spreads = failure::is_independent_of_values(&reason);
                for (number, entry) in open {
                    if entry == failed || (spreads && entry.differs_only_in_values(failed)) {
                        results.insert(number, Err(error.clone()));
                    }
                }
            }
        }
    }
    Ok(results.into_values().collect())
}

fn run_flux(entries: &[(usize, &Entry)], is_strict: bool) -> Result<Result<Vec<Node>, String>> {
    // Without any variable, Flux would not substitute at all.
    let mut variables = vec![(PREFIX.to_owned(), "")];
    let mut stream = String::new();
    for &(number, entry) in entries {
        variables
            .extend(entry.values.iter().map(|(name, value)| (prefix(number) + name, &**value)));
        stream += &entry.to_text(number);
    }
    let spec = Node::pairs([("postBuild", Node::pairs([("substitute", Node::pairs(variables))]))]);

    // The objects may be decrypted Secrets, so they are never in a file.
    let sandbox = Sandbox::new()?;
    sandbox.link(ENTRIES_FILE, Path::new("/dev/stdin"))?;
    sandbox.write(LISTING, &Node::pairs([("resources", Node::of(&[ENTRIES_FILE]))]))?;
    sandbox.build("", spec, BuildOptions { is_strict, stdin: &stream, may_fetch: false })
}

fn result_of(number: usize, built: &[Node]) -> Option<Node> {
    let name = format!("entry-{number}");
    let mut object = built.iter().find(|entry| entry.name() == name)?["object"].clone();
    // An escaped `$${NAME}` has got the prefix too.
    let prefix = prefix(number);
    rename(&mut object, &|name| name.strip_prefix(&prefix).unwrap_or(name).to_owned());
    Some(object)
}

/// The entry that Flux's message names, and the rest of that message.
fn failed_entry<'e>(reason: &str, entries: &[(usize, &'e Entry)]) -> Option<(&'e Entry, String)> {
    entries.iter().find_map(|&(number, entry)| {
        let (_, rest) = reason.split_once(&format!("'entry-{number}': "))?;
        Some((entry, rest.replace(&prefix(number), "")))
    })
}

fn prefix(number: usize) -> String {
    format!("{PREFIX}{number}_")
}

/// Changes the name after each `${`, in keys and values.
fn rename(node: &mut Node, new_name: &dyn Fn(&str) -> String) {
    let in_text = |text: &mut yaml::Text| {
        let mut parts = text.split("${");
        let mut renamed = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (sign, part) = part.split_at(usize::from(part.starts_with('#')));
            let (name, rest) = split_name(part);
            renamed.extend(["${", sign, &new_name(name), rest]);
        }
        *text = renamed.into();
    };
    match node {
        Node::Str(text) => in_text(text),
        Node::List(items) => {
            for item in items {
                rename(item, new_name);
            }
        }
        Node::Map(entries) => {
            for (key, value) in entries {
                in_text(key);
                rename(value, new_name);
            }
        }
        Node::Null | Node::Plain(_) => {}
    }
}
