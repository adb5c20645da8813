//! The notes of a successful run. They are the same on every run, since kpt may store them.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::needs::StoredNeeds;
use crate::diagnostic::{Diagnostic, abbreviate};
use crate::package::Package;
use crate::plan::{Fleet, PlannedCluster, Prerequisite};

/// Keeps the summary of a large fleet readable. `explain` lists everything.
const MAX_LINES: usize = 12;

#[derive(Default)]
pub struct Summary {
    /// `None` if there is no cluster.
    headline: Option<String>,
    /// What most clusters share comes first, so that it survives when the list is cut.
    prerequisites: Vec<Prerequisite>,
    /// Those that a cluster did without until now.
    new: HashSet<Prerequisite>,
}

impl Summary {
    pub fn of(fleet: &Fleet) -> Summary {
        let running: Vec<&PlannedCluster> =
            fleet.clusters.iter().filter(|each| !each.cluster().is_absent()).collect();
        let prerequisites =
            most_common_first(running.iter().flat_map(|each| &each.pending.prerequisites));

        let needs_apply = running.iter().any(|each| !each.cluster().layout.delivery.has_hub);
        let next = if needs_apply {
            ". It has no hub, so `bootstrap-cluster apply` runs its steps"
        } else {
            ""
        };
        let headline = match running[..] {
            [] => None,
            _ if prerequisites.is_empty() && !needs_apply => {
                Some("The config has no steps.".to_owned())
            }
            [only] => Some(format!("The cluster {} is rendered{next}.", only.cluster().name)),
            _ => Some(format!("{} clusters are rendered.", running.len())),
        };
        Summary { headline, prerequisites, new: HashSet::new() }
    }

    /// Notes the prerequisites that the stored objects of a cluster did without.
    pub fn mark_new(&mut self, changed: &PlannedCluster, package: &Package<'_>) {
        let stored = StoredNeeds::of(changed.cluster(), package);
        self.new.extend(
            changed.pending.prerequisites.iter().filter(|each| !stored.include(each)).cloned(),
        );
    }

    /// For a terminal. Unless it `is_complete`, it lists only what is new.
    pub fn as_one_note(&self, is_complete: bool) -> Option<Diagnostic> {
        let list = |heading: &str, is_on_hub: bool| {
            let entries = self.prerequisites.iter().filter(|entry| {
                entry.is_on_hub() == is_on_hub && (is_complete || self.new.contains(entry))
            });
            // Two may differ only in their commands.
            let lines: IndexSet<String> = entries.map(ToString::to_string).collect();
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
        let result = |entry: &Prerequisite| {
            let place = if entry.is_on_hub() { "The hub must already" } else { "Git must" };
            let mut note = Diagnostic::note(format!("{place} have {entry}."));
            note.resource = Some(entry.resource());
            note
        };
        let results: IndexSet<Diagnostic> = self.prerequisites.iter().map(result).collect();
        self.headline.iter().map(Diagnostic::note).chain(results)
    }
}

fn most_common_first<'p>(entries: impl Iterator<Item = &'p Prerequisite>) -> Vec<Prerequisite> {
    let mut counts: IndexMap<&Prerequisite, usize> = IndexMap::new();
    for entry in entries {
        *counts.entry(entry).or_default() += 1;
    }
    counts.sort_by_key(|_, count| Reverse(*count));
    counts.into_keys().cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Operator;

    #[test]
    fn shared_prerequisites_come_first_and_once() {
        let operator = |description| Prerequisite::Operator(Operator { description, crd: "a.b" });
        let all = ["rare", "shared", "shared"].map(operator);
        assert!(most_common_first(all.iter()) == ["shared", "rare"].map(operator));
    }
}
