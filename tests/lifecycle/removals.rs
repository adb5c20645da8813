//! Which files are deleted when the config drops something, and which warnings say so.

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
fn a_removed_step_gets_a_warning_that_lists_the_objects_that_stay() {
    let fleet = Fleet::at_root(copied(&["first", "second"])).rendered();
    assert_eq!(fleet.step("copy-login")["deletionPolicy"], "Orphan");
    fleet
        .set(copied(&[]))
        .render()
        .assert_stderr_has("the step `copy-login` of edge is removed")
        .assert_stderr_has("Secret shop/first, Secret shop/second")
        .assert_stderr_has("Namespace shop");
    assert_eq!(fleet.snapshot().files_containing("shop"), [""; 0]);
    assert!(!fleet.exists("bootstrap/edge/copy-login"));
    fleet.assert_up_to_date();
}

#[test]
fn flux_stays_when_the_hub_stops_managing_it() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let output = fleet.set(json!({"flux": {"owner": "none"}})).render();
    output.assert_stderr_has("the step `flux` of edge is removed, and what it applied stays: Flux");
}

#[test]
fn detaching_says_whose_workloads_will_be_deleted_and_whose_stay() {
    let fleet = Fleet::at_root(json!({"flux": {
        "profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]},
        "kustomizations": [
            {"name": "jobs", "path": "shared/jobs"},
            {"name": "data", "path": "shared/data", "prune": false},
        ],
    }}))
    .rendered();
    fleet
        .set(json!({"flux": null}))
        .render()
        .assert_stderr_has("its workloads from ./shared/shop will be deleted")
        .assert_stderr_has("its workloads from ./shared/jobs will be deleted")
        .assert_stderr_has("fleet-data is removed, and its objects stay");
    assert_eq!(fleet.objects("clusters/edge").len(), 4);
    fleet.assert_up_to_date();
}

#[test]
fn dropping_the_flux_section_keeps_the_key() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let key = fleet.values(KEY_FILE, &fleet.hub_key);
    let output = fleet.set(copied(&["first"])).set(json!({"packages": {}})).render();
    output.assert_stderr_has("the step `sync` of edge is removed");
    assert!(!fleet.exists("clusters"));
    assert_eq!(fleet.values("keys/edge.yaml", &fleet.hub_key), key);
}
