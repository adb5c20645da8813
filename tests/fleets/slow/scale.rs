//! Large fleets, Porch's cap and controller shards.

use crate::fleets::config;
use crate::support::fleet::text::resource_list;
use crate::support::repo::Repo;
use crate::support::tools::function;
use crate::support::yaml::text;

const PORCH_LIMIT: usize = 6 << 20;

fn fleet_of(clusters: usize) -> String {
    let entries: String =
        (0..clusters).map(|number| format!("  - name: edge-{number}\n")).collect();
    resource_list(" []", &config(&format!("  clusters:\n{entries}")))
}

#[test]
fn output_past_porchs_cap_gets_a_note_and_still_renders_the_same_twice() {
    let below = function(fleet_of(100)).succeeds();
    assert!(below.stdout.len() < PORCH_LIMIT);
    assert_eq!(below.stderr, "");

    let above = function(fleet_of(600)).succeeds();
    assert!(above.stdout.len() > PORCH_LIMIT);
    above.assert_says("6 MiB").assert_says("one package for each cluster");
    assert!(function(&above.stdout).succeeds().stdout == above.stdout);

    let keys = above.stdout.lines().filter(|line| line.contains("bootstrap.fn.kpt.dev/recipient:"));
    assert_eq!(keys.collect::<std::collections::HashSet<_>>().len(), 600);
}

/// A shard's controllers see only objects with its label: a step, its source, a release's chart.
#[test]
fn all_hub_objects_of_a_cluster_and_their_sources_are_on_one_shard() {
    let repo = Repo::empty();
    repo.copy_testdata("fleet", "fleet");
    repo.replace("fleet/bootstrap.yaml", "  clusters:", "  argocd: {}\n  clusters:");
    repo.render("fleet").succeeds();
    for (cluster, shard) in [("store-001", "shard1"), ("store-002", "shard2")] {
        let mut objects = repo.documents(&format!("fleet/hub/{cluster}.yaml"));
        objects.extend(repo.documents(&format!("fleet/bootstrap/{cluster}/argocd/argocd.yaml")));
        for object in objects {
            let source = &object["spec"]["sourceRef"];
            assert_eq!(object["metadata"]["labels"]["sharding.fluxcd.io/key"], shard);
            if source["kind"] == "GitRepository" {
                assert_eq!(text(&source["name"]), format!("fleet-{shard}"));
            }
            if object["kind"] == "HelmRelease" {
                assert_eq!(
                    object["spec"]["chart"]["metadata"]["labels"],
                    object["metadata"]["labels"]
                );
            }
        }
    }
}
