//! `explain`, in words and as a graph.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::fleet::text::*;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::repo::Repo;
use crate::support::tools::in_bash;
use crate::support::yaml::{elements, text};

#[track_caller]
fn assert_in_order(printed: &str, parts: &[&str]) {
    parts.iter().fold(printed, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its place:\n{printed}")).1
    });
}

/// The graph's arrows between labelled nodes, by label.
fn arrows(graph: &str) -> BTreeSet<(&str, &str)> {
    let lines = || graph.lines().map(str::trim);
    let labels: BTreeMap<_, _> =
        lines().filter_map(|line| line.strip_suffix("\"]")?.split_once("[\"")).collect();
    let ends = lines().filter_map(|line| line.split_once(" --> "));
    ends.filter_map(|(from, to)| Some((*labels.get(from)?, *labels.get(to)?))).collect()
}

#[test]
fn it_prints_the_steps_in_order_then_what_the_hub_needs_and_writes_nothing() {
    let fleet = Fleet::from_text(with_generated_key());
    assert_in_order(
        &fleet.explain(CONFIG).succeeds().stdout,
        &[
            "1. flux, on the cluster",
            "oci://ghcr.io/fluxcd/flux-manifests",
            "2. secrets (after flux)",
            "Secret flux-system/fleet-age",
            "3. copy-fleet-git (after flux)",
            "4. sync (after flux, secrets, copy-fleet-git)",
            "GitRepository flux-system/fleet",
            "./fleet/profiles/edge-01/apps",
            "must already have",
            "create secret generic edge-01-kubeconfig --from-file=value=",
            "create secret generic sops-age --from-file=age.agekey=",
            "create secret generic fleet-git --from-literal=",
            "--path=./fleet",
        ],
    );
    assert_eq!(fleet.snapshot().paths(), [CONFIG]);
}

#[test]
fn it_asks_for_no_key_where_nothing_is_sealed() {
    let printed = Fleet::from_text(config()).explain(CONFIG).succeeds().stdout;
    assert!(printed.contains("edge-01-kubeconfig") && !printed.contains("sops-age"), "{printed}");
}

#[test]
fn a_prerequisite_that_clusters_share_is_listed_once() {
    let fleet = Fleet::from_text(with_generated_key() + "  clusters: [{name: one}, {name: two}]\n");
    let printed = fleet.explain(CONFIG).succeeds().stdout;
    assert_in_order(&printed, &["the same steps: one, two", "<cluster>-kubeconfig"]);
    assert_eq!(printed.matches("create secret generic sops-age").count(), 1);
}

#[test]
fn it_reports_a_mistake_and_prints_no_plan() {
    let output = Fleet::from_text(with_spec("flx: {}")).explain(CONFIG).fails();
    let error = output.only_error();
    assert!(error.file.ends_with("bootstrap.yaml") && error.field == "spec.flx", "{error:?}");
    assert_eq!(output.stdout, "");
    Repo::empty().explain(CONFIG).fails_with(CONFIG);
}

#[test]
fn the_graph_has_the_arrows_of_the_rendered_kustomizations_and_what_needs_flux() {
    let fleet = Fleet::from_text(with_generated_key() + "  flux: {}\n  argocd: {}\n").rendered();
    let hub = fleet.documents("fleet/hub/edge-01.yaml");
    let step = |name| text(name).trim_start_matches("edge-01-");
    let mut expected = BTreeSet::from([
        ("fleet-infra-controllers", "fleet-infra-configs"),
        ("fleet-infra-configs", "fleet-managed-resources"),
        ("fleet-managed-resources", "fleet-apps"),
        ("flux", "secrets"),
        ("flux", "copy-fleet-git"),
        ("flux", "sync"),
    ]);
    for object in hub.iter().filter(|object| object["kind"] == "Kustomization") {
        let earlier = elements(&object["spec"]["dependsOn"]).iter();
        expected.extend(earlier.map(|one| (step(&one["name"]), step(&object["metadata"]["name"]))));
    }
    assert!(expected.contains(&("prometheus", "argocd")));
    let graph = fleet.explain(CONFIG).arg("--mermaid").succeeds().stdout;
    assert!(graph.starts_with("flowchart "));
    assert_eq!(arrows(&graph), expected);
}

#[test]
fn no_name_can_add_a_line_to_the_graph() {
    let entry = |name: &str| format!("[{{name: {name}, path: a}}]");
    let hostile = r#""a\"]\n  x --> y""#;
    for config in [
        edited("edge-01", hostile),
        with_spec(&format!("flux: {{kustomizations: {}}}", entry(hostile))),
        with_spec(&format!("packages: {{staged: {}}}", entry(hostile))),
    ] {
        let output = Fleet::from_text(config).explain(CONFIG).arg("--mermaid").fails_with("name: ");
        assert_eq!(output.stdout, "");
    }
    // `end` closes a subgraph, unless it is a quoted label.
    let fleet = Fleet::from_text(with_spec(&format!("packages: {{staged: {}}}", entry("end"))));
    let graph = fleet.write("fleet/a/.keep", "").explain(CONFIG).arg("--mermaid").succeeds().stdout;
    assert_eq!(graph.lines().filter(|line| line.trim() == "end").count(), 1);
    assert!(graph.contains("end\"]"), "{graph}");
}

#[test]
fn a_path_stays_one_word_in_a_printed_command() {
    let path = "my fleet; echo 'a'";
    let printed = Fleet::from_text(edited("path: fleet", &format!("path: {path}")))
        .explain(CONFIG)
        .succeeds();
    let command = printed.stdout.lines().find(|line| line.contains("--path=")).unwrap();
    let words = in_bash(&format!("printf '%s\\n' {command}")).succeeds().stdout;
    assert!(words.lines().any(|word| word == format!("--path=./{path}")), "{words}");
}
