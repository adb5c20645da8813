//! What leaves Git when something leaves the config, and what the run says about it.

use serde_json::{Value, json};

use crate::fleet::{Fleet, KEY_FILE};

fn copied(names: &[&str]) -> Value {
    let entry = |name| json!({"name": name, "namespace": "shop", "from": {"copy": "login"}});
    json!({"secrets": names.iter().map(entry).collect::<Vec<_>>()})
}

#[test]
fn one_secret_of_a_step_is_left_to_pruning() {
    let fleet = Fleet::rendered(copied(&["first", "second"]));
    assert_eq!(fleet.set(copied(&["first"])).render().stderr, "");
    assert_eq!(fleet.objects("bootstrap/edge/copy-login").len(), 1);
    assert_eq!(fleet.step("copy-login")["prune"], true);
}

#[test]
fn a_whole_step_goes_and_a_warning_lists_the_objects_that_stay() {
    let fleet = Fleet::rendered(copied(&["first", "second"]));
    assert_eq!(fleet.step("copy-login")["deletionPolicy"], "Orphan");
    fleet
        .set(copied(&[]))
        .render()
        .assert_stderr_has("the step `copy-login` of edge is gone")
        .assert_stderr_has("Secret shop/first, Secret shop/second")
        .assert_stderr_has("Namespace shop");
    assert_eq!(fleet.repo.snapshot().files_containing("shop"), [""; 0]);
    assert!(!fleet.repo.exists("bootstrap/edge/copy-login"));
    fleet.assert_settled();
}

#[test]
fn flux_stays_when_the_hub_gives_it_up() {
    let fleet = Fleet::rendered(json!({}));
    let output = fleet.set(json!({"flux": {"owner": "none"}})).render();
    output.assert_stderr_has("the step `flux` of edge is gone, and what it applied stays: Flux");
}

#[test]
fn detaching_says_whose_workloads_will_be_deleted_and_whose_stay() {
    let fleet = Fleet::rendered(json!({"flux": {
        "profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]},
        "kustomizations": [
            {"name": "jobs", "path": "shared/jobs"},
            {"name": "data", "path": "shared/data", "prune": false},
        ],
    }}));
    fleet
        .set(json!({"flux": null}))
        .render()
        .assert_stderr_has("its workloads from ./shared/shop will be deleted")
        .assert_stderr_has("its workloads from ./shared/jobs will be deleted")
        .assert_stderr_has("fleet-data is gone from edge, and its objects stay");
    assert_eq!(fleet.objects("clusters/edge").len(), 4);
    fleet.assert_settled();
}

#[test]
fn dropping_the_flux_section_keeps_the_key() {
    let fleet = Fleet::rendered(json!({}));
    let key = fleet.open(KEY_FILE, &fleet.hub_key);
    let output = fleet.set(copied(&["first"])).set(json!({"packages": {}})).render();
    output.assert_stderr_has("the step `sync` of edge is gone");
    assert!(!fleet.repo.exists("clusters"));
    assert_eq!(fleet.open("keys/edge.yaml", &fleet.hub_key), key);
}
