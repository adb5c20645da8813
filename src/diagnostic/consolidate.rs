//! Makes one message of one mistake, however many clusters it hits.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use super::code::Code;
use super::field::FieldPath;
use super::message::{Diagnostic, has_error};
use super::text::{abbreviate, replace_word};

const MAX_NAMES: usize = 5;

/// The diagnostics of one mistake.
struct Group {
    first: Diagnostic,
    subjects: IndexSet<String>,
    clusters: IndexSet<String>,
    /// Whether the clusters' texts differ, as they do if they name their cluster.
    has_variants: bool,
}

/// Joins duplicates, and sorts by severity and location. A failed run reports only its errors, since
/// its warnings and notes describe changes that it does not make.
pub fn consolidate(diagnostics: &mut Vec<Diagnostic>) {
    if let Some(position) = diagnostics.iter().position(|each| each.ends_run) {
        *diagnostics = vec![diagnostics.swap_remove(position)];
    }
    let mut groups: IndexMap<Diagnostic, Group> = IndexMap::new();
    let mut keys: HashMap<Diagnostic, Diagnostic> = HashMap::new();
    for mut diagnostic in diagnostics.drain(..) {
        let subject = diagnostic.subject.take();
        let cluster = diagnostic.cluster.take();
        // A cluster may be named like a word of a text that is the same for all.
        let key = keys.entry(diagnostic.clone());
        let key = key.or_insert_with(|| for_any_cluster(&diagnostic, cluster.as_deref())).clone();
        let group = groups.entry(key).or_insert_with(|| Group {
            first: diagnostic.clone(),
            subjects: IndexSet::new(),
            clusters: IndexSet::new(),
            has_variants: false,
        });
        group.has_variants |= group.first != diagnostic;
        group.subjects.extend(subject);
        group.clusters.extend(cluster);
    }
    let unique: IndexSet<Diagnostic> =
        groups.into_iter().map(|(general, group)| group.finish(&general)).collect();
    diagnostics.extend(unique);
    diagnostics.sort_by_cached_key(|each| (each.severity(), each.file.clone(), each.position));
    if has_error(diagnostics) {
        diagnostics.retain(Diagnostic::is_error);
    }
    // A conflict is also why its file is not valid YAML.
    let is_conflict = |each: &Diagnostic| each.code == Some(Code::MERGE_CONFLICT);
    let conflicts = diagnostics.iter().filter(|each| is_conflict(each));
    let conflicted: IndexSet<String> = conflicts.filter_map(|each| each.file.clone()).collect();
    diagnostics.retain(|each| {
        is_conflict(each) || each.file.as_ref().is_none_or(|file| !conflicted.contains(file))
    });
}

/// The diagnostic without what tells its cluster from another.
fn for_any_cluster(diagnostic: &Diagnostic, cluster: Option<&str>) -> Diagnostic {
    let mut general = diagnostic.clone();
    if let Some(name) = cluster {
        general.cause = replace_word(&diagnostic.cause, name, "{cluster}");
        general.remedy = replace_word(&diagnostic.remedy, name, "{cluster}");
        general.allowance =
            diagnostic.allowance.as_ref().map(|subject| replace_word(subject, name, "{cluster}"));
    }
    if diagnostic.is_field_unset {
        general.field = FieldPath::default();
        general.position = None;
    }
    general
}

impl Group {
    fn finish(self, general: &Diagnostic) -> Diagnostic {
        let Group { mut first, subjects, clusters, has_variants } = self;
        let list = |names: &[&String]| abbreviate(names, MAX_NAMES).join(", ");
        let subjects = Vec::from_iter(&subjects);
        let clusters = Vec::from_iter(&clusters);
        let addition = match &clusters[..] {
            [_, others @ ..] if has_variants => format!(" (likewise for {})", list(others)),
            _ if !subjects.is_empty() => format!(" (for {})", list(&subjects)),
            _ => return first,
        };
        // One line of `allow` overrules it for all, since the config fills in `{cluster}`.
        if has_variants {
            first.allowance.clone_from(&general.allowance);
        }
        let end = first.cause.trim_end_matches('.').len();
        first.cause.insert_str(end, &addition);
        first
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Code;

    fn of_cluster(name: &str, cause: String) -> Diagnostic {
        let mut error = Diagnostic::new(Code::BUG, cause, "remedy");
        error.cluster = Some(name.to_owned());
        error
    }

    fn causes(mut all: Vec<Diagnostic>) -> Vec<String> {
        consolidate(&mut all);
        all.iter().map(|each| each.cause.clone()).collect()
    }

    #[test]
    fn a_failed_run_reports_each_error_once_and_nothing_else() {
        let error = Diagnostic::new(Code::BUG, "a", "b");
        let all = vec![Diagnostic::new(Code::NO_MATCH, "c", "d"), error.clone(), error];
        assert_eq!(causes(all), ["a"]);
    }

    #[test]
    fn texts_that_differ_only_in_their_cluster_become_one() {
        let all = ["x", "y", "z"].map(|name| of_cluster(name, format!("{name} lacks a key")));
        assert_eq!(causes(all.into()), ["x lacks a key (likewise for y, z)"]);
    }

    #[test]
    fn a_cluster_that_is_named_like_a_word_gets_no_message_of_its_own() {
        for names in [["key", "x"], ["x", "key"]] {
            let all = names.map(|name| of_cluster(name, "the key is invalid".to_owned()));
            assert_eq!(causes(all.into()), ["the key is invalid"]);
        }
    }
}
