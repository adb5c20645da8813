//! The notes of a successful run. They are the same on every run, since kpt may store them.

use indexmap::{IndexMap, IndexSet};

use super::prerequisite::{Prerequisite, SEALED_HUB_PART};
use crate::diagnostic::{Diagnostic, abbreviate};
use crate::krm::path;
use crate::package::Package;
use crate::plan::Cluster;

/// Keeps the summary of a large fleet readable. `explain` lists everything.
const MAX_LINES: usize = 12;

#[derive(Default)]
pub struct Summary {
    /// `None` if there is no cluster.
    headline: Option<String>,
    /// Each with whether it is new. What most clusters share comes first, so that it survives when
    /// the list is cut.
    prerequisites: Vec<(Prerequisite, bool)>,
}

/// Pairs each prerequisite with whether the cluster's stored items did without it.
pub fn mark_new(
    prerequisites: Vec<Prerequisite>,
    cluster: &Cluster,
    has_changed: bool,
    package: &Package<'_>,
) -> Vec<(Prerequisite, bool)> {
    let stored = package.generated_for(&cluster.name).filter(|_| has_changed);
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"-._".contains(c);
    let words = stored.flat_map(|(_, item)| {
        let is_sealed_for_hub = item.marks.is_sealed
            && path::folder(&item.path) == path::folder(&cluster.layout.hub_file());
        item.text.split(is_separator).chain(is_sealed_for_hub.then_some(SEALED_HUB_PART))
    });
    let words = words.collect();
    let mark = |each: Prerequisite| {
        let is_new = has_changed && !each.was_needed_by(&words);
        (each, is_new)
    };
    prerequisites.into_iter().map(mark).collect()
}

impl Summary {
    pub fn of<'c>(
        clusters: impl Iterator<Item = (&'c Cluster, Vec<(Prerequisite, bool)>)>,
    ) -> Summary {
        let (mut names, mut needs_apply) = (Vec::new(), false);
        let mut counts: IndexMap<Prerequisite, (usize, bool)> = IndexMap::new();
        for (cluster, prerequisites) in clusters.filter(|(cluster, _)| !cluster.is_absent()) {
            names.push(&cluster.name);
            needs_apply |= !cluster.layout.delivery.has_hub;
            for (entry, is_new) in prerequisites {
                let (count, was_new) = counts.entry(entry).or_default();
                (*count, *was_new) = (*count + 1, *was_new || is_new);
            }
        }
        counts.sort_by(|_, a, _, b| b.0.cmp(&a.0));
        let next = if needs_apply {
            ". It has no hub, so `bootstrap-cluster apply` runs its steps"
        } else {
            ""
        };
        let headline = match names[..] {
            [] => None,
            _ if counts.is_empty() && !needs_apply => Some("The config has no steps.".to_owned()),
            [only] => Some(format!("The cluster {only} is rendered{next}.")),
            _ => Some(format!("{} clusters are rendered.", names.len())),
        };
        Summary {
            headline,
            prerequisites: counts.into_iter().map(|(entry, (_, is_new))| (entry, is_new)).collect(),
        }
    }

    /// For a terminal. Unless it `is_complete`, it lists only what is new.
    pub fn as_one_note(&self, is_complete: bool) -> Option<Diagnostic> {
        let list = |heading: &str, is_on_hub: bool| {
            let entries = self.prerequisites.iter().filter(|(entry, is_new)| {
                entry.is_on_hub() == is_on_hub && (is_complete || *is_new)
            });
            // Two may differ only in their commands.
            let lines: IndexSet<String> = entries.map(|(entry, _)| entry.to_string()).collect();
            let lines = abbreviate(&Vec::from_iter(lines), MAX_LINES);
            let list: String = lines.iter().map(|line| format!("\n- {line}")).collect();
            if list.is_empty() { list } else { format!("{heading}:{list}") }
        };
        let hub =
            list(" The hub must already have (`bootstrap-cluster explain` has the commands)", true);
        let git = list("\nGit must have", false);
        Some(Diagnostic::note(format!("{}{hub}{git}", self.headline.as_ref()?)))
    }

    /// For a host that shows each result with its object.
    pub fn as_results(&self) -> impl Iterator<Item = Diagnostic> {
        let result = |(entry, _): &(Prerequisite, bool)| {
            let place = if entry.is_on_hub() { "The hub must already" } else { "Git must" };
            let mut note = Diagnostic::note(format!("{place} have {entry}."));
            note.resource = Some(entry.resource());
            note
        };
        let results: IndexSet<Diagnostic> = self.prerequisites.iter().map(result).collect();
        self.headline.iter().map(Diagnostic::note).chain(results)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Operator;

    #[test]
    fn shared_prerequisites_come_first_and_once() {
        let operator = |description| Prerequisite::Operator(Operator { description, crd: "a.b" });
        let all = ["rare", "shared", "shared"].map(|name| (operator(name), true)).to_vec();
        let summary = Summary::of([(&Cluster::example(), all)].into_iter());
        assert!(summary.as_one_note(false).unwrap().cause.ends_with(":\n- shared\n- rare"));
    }
}
