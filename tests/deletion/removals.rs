//! Which files are deleted when the config drops something, and which notes say so.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::KEY_FILE;

fn copied(names: &[&str]) -> Value {
    let entry = |name| json!({"name": name, "namespace": "shop", "from": {"copy": "login"}});
    json!({"secrets": names.iter().map(entry).collect::<Vec<_>>()})
}

#[test]
fn one_secret_of_a_step_is_left_to_pruning() {
    let fleet = Fleet::at_root(copied(&["first", "second"])).rendered();
    assert_eq!(fleet.set(copied(&["first"])).render().stderr, "");
    assert_eq!(fleet.objects("bootstrap/edge/copy-login").len(), 1);
    assert_eq!(fleet.step("copy-login")["prune"], true);
}

#[test]
fn a_removed_step_gets_a_note_that_lists_the_objects_that_stay() {
    let fleet = Fleet::at_root(copied(&["first", "second"])).rendered();
    assert_eq!(fleet.step("copy-login")["deletionPolicy"], "Orphan");
    fleet
        .set(copied(&[]))
        .render()
        .assert_says("The step `copy-login` of edge is removed")
        .assert_says("Secret shop/first, Secret shop/second")
        .assert_says("Namespace shop");
    assert_eq!(fleet.snapshot().files_containing("shop"), [""; 0]);
    assert!(!fleet.exists("bootstrap/edge/copy-login"));
    fleet.assert_up_to_date();
}

#[test]
fn flux_stays_when_the_hub_stops_managing_it() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let output = fleet.set(json!({"flux": {"owner": "none"}})).render();
    output.assert_says("The step `flux` of edge is removed, and what it applied stays: Flux");
}

#[test]
fn flux_is_dropped_only_if_the_config_says_so_and_its_key_is_kept() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let key = fleet.values(KEY_FILE, &fleet.hub_key);
    let error = fleet.set(copied(&["first"])).set("packages: {}").refusal().only_error();
    assert!(error.code == "flux-removed" && error.remedy().contains("`flux: {}`"), "{error:?}");

    fleet.set("flux: false").render().assert_says("The step `sync` of edge is removed");
    assert!(!fleet.exists("clusters"));
    assert_eq!(fleet.values("keys/edge.yaml", &fleet.hub_key), key);
}
