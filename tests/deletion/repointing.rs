//! Every section that syncs a folder treats a new path, and a new URL, in the same way.

use crate::commands::diff::compare;
use crate::support::fleet::Fleet;

/// Each syncs a folder of another repository, and prunes.
const SECTIONS: [&str; 6] = [
    "flux: {sources: [{name: b, url: '<url>'}], kustomizations: [{name: a, source: b, path: <path>}]}",
    "flux: {sources: [{name: b, url: '<url>'}], profiles: {apps: [{name: a, source: b, path: <path>}]}}",
    "{fleet: {url: '<url>'}, flux: {sync: {path: /<path>}}}",
    "argocd: {application: {repoURL: '<url>', path: <path>, syncPolicy: {automated: {prune: true}}}}",
    "aks: {source: {url: '<url>'}, kustomizations: [{name: a, path: <path>}]}",
    "packages: {rootSync: {repo: '<url>', dir: <path>}}",
];

/// It has no URL of its own.
const STAGED: &str =
    "packages: {staged: [{name: a, source: {kind: GitRepository, name: b}, path: <path>}]}";

fn spec(section: &str, repository: &str, path: &str) -> String {
    section
        .replace("<url>", &format!("https://example.com/{repository}.git"))
        .replace("<path>", path)
}

#[test]
fn a_new_path_is_refused_until_it_is_allowed_and_diff_counts_it_as_a_deletion() {
    for section in SECTIONS.into_iter().chain([STAGED]) {
        let fleet = Fleet::new(&spec(section, "a", "prod")).rendered();
        let before = fleet.snapshot();
        let error = fleet.set(&spec(section, "a", "staging")).refusal().only_error();
        assert_eq!(error.code, "prune", "{section}: {error:?}");
        let allow = error.message.rsplit('`').nth(1).unwrap();

        before.write_to(fleet.root());
        let diff = compare(&fleet, |fleet| fleet.set(&spec(section, "a", "staging")).set(allow));
        let printed = diff.fails().stdout;
        assert!(
            printed.contains("which deletes what only the old one has"),
            "{section}: {printed}"
        );
    }
}

#[test]
fn a_new_url_is_not_stopped_and_diff_names_it() {
    for section in SECTIONS {
        let fleet = Fleet::new(&spec(section, "a", "prod")).rendered();
        let printed =
            compare(&fleet, |fleet| fleet.set(&spec(section, "b", "prod"))).succeeds().stdout;
        assert!(printed.contains("at https://example.com/b.git"), "{section}: {printed}");
    }
}
