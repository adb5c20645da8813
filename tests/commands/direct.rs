//! What `delivery: direct` writes and refuses.

use crate::support::fleet::{Fleet, HUB_FILE, Host, KEY_FILE};
use crate::test_under_each_host;

test_under_each_host!(there_is_no_hub_part_and_the_cluster_owns_flux);
fn there_is_no_hub_part_and_the_cluster_owns_flux(host: Host) {
    let fleet = Fleet::new("delivery: direct");
    assert!(fleet.under(host).succeeds().findings().is_empty());
    assert!(!fleet.exists("fleet/hub") && !fleet.exists("fleet/kustomization.yaml"));
    assert_eq!(fleet.synced("fleet-flux")["prune"], false);
    fleet.assert_unchanged_under(host);
}

#[test]
fn a_cluster_keeps_its_key_when_it_gets_a_hub_and_loses_it() {
    let fleet = Fleet::new("delivery: direct").rendered();
    let key = fleet.read(KEY_FILE);
    for (delivery, has_hub) in [("folders", true), ("direct", false)] {
        fleet.set(&format!("delivery: {delivery}")).render();
        assert_eq!((fleet.read(KEY_FILE), fleet.exists(HUB_FILE)), (key.clone(), has_hub));
    }
}

#[test]
fn what_needs_a_hub_is_refused_with_the_way_out() {
    let chart = "name: a, repo: 'oci://example.com/a', version: 1.0.0, namespace: a";
    for (spec, field, words) in [
        ("fleet: {auth: {copy: git}}", "fleet.auth", "`seal: NAME`"),
        (&format!("charts: [{{{chart}, auth: {{copy: a}}}}]"), "charts[0]", "helm registry login"),
        (
            "packages: {staged: [{name: a, path: a, source: {name: other}}]}",
            "staged[0]",
            "copy the folder",
        ),
        ("aks: {kustomizations: [{name: a, path: a}]}", "aks", "`delivery: folders`"),
    ] {
        Fleet::new(spec).set("delivery: direct").assert_refused(&[(field, words)]);
    }
}
