//! `cluster.state`, and clusters that leave the config or change their name.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::objects::{password, secret, workload};

fn state(state: &str) -> Value {
    json!({"cluster": {"state": state}})
}

/// The second name starts with the first, to catch a match by prefix.
fn pair(state_of_edge: &str) -> Value {
    json!({"clusters": [{"name": "edge", "state": state_of_edge}, {"name": "edge-2"}]})
}

fn attached() -> Value {
    json!({"flux": {"profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]}}})
}

#[test]
fn suspension_suspends_every_hub_object_of_that_cluster_and_can_be_undone() {
    let fleet = Fleet::at_root(pair("present")).rendered();
    let before = fleet.snapshot();
    assert_eq!(fleet.set(pair("suspended")).changes(), ["hub/edge.yaml"]);
    let objects = fleet.documents("hub/edge.yaml");
    assert_eq!(objects.iter().map(|one| &one["spec"]["suspend"]).collect::<Vec<_>>(), [true; 4]);

    fleet.set(pair("present")).render();
    assert_eq!(fleet.snapshot(), before);
}

#[test]
fn a_retired_cluster_keeps_its_key_and_its_suspended_folder_until_it_leaves_the_config() {
    let fleet = Fleet::at_root(json!({"clusters": [{"name": "edge-2"}], "hub": {"resources": []}}));
    let login = secret("default", "git", json!({"username": "git", "password": password()}));
    fleet.set(attached()).set(json!({"fleet": {"auth": {"seal": "git"}}})).put("git.yaml", &login);
    for folder in ["profiles/edge/apps", "shared/shop", "bootstrap/edge/notes"] {
        fleet.put(&format!("{folder}/mine.yaml"), &workload(&folder.replace('/', "-")));
    }
    let without_edge = fleet.after_render().snapshot();
    let running = fleet.set(pair("present")).after_render().snapshot();

    fleet.set(pair("absent")).after_render().assert_up_to_date();
    assert!(!fleet.exists("hub/edge.yaml") && fleet.exists("keys/edge.yaml"));
    let kept = fleet.objects("clusters/edge");
    assert_eq!(Vec::from_iter(kept.iter().map(|one| &one["spec"]["suspend"])), [true; 5]);
    assert_eq!(
        fleet.set(pair("present")).after_render().snapshot().changed_since(&running),
        [""; 0]
    );

    fleet.set(pair("absent")).after_render().set("clusters: [{name: edge-2}]").render();
    assert_eq!(
        fleet.snapshot().changed_since(&without_edge),
        ["bootstrap/edge/removed.yaml", "keys/edge.yaml"]
    );
    fleet.assert_up_to_date();
}

#[test]
fn a_renamed_cluster_keeps_its_old_files_until_the_old_name_is_absent() {
    let fleet = Fleet::at_root(json!({})).rendered();
    let before = fleet.snapshot();
    let output = fleet.set(json!({"cluster": {"name": "core"}})).render();
    output.assert_stderr_has("files for edge").assert_stderr_has("`state: absent`");
    let mut touched = fleet.snapshot().changed_since(&before);
    touched.retain(|file| before.0.contains_key(file));
    assert_eq!(touched, [CONFIG, "kustomization.yaml"]);
    let listed = || fleet.document("kustomization.yaml")["resources"].take();
    assert_eq!(listed(), json!(["hub/core.yaml", "hub/edge.yaml"]));

    let both = json!([{"name": "core"}, {"name": "edge", "state": "absent"}]);
    fleet.set(json!({"cluster": null, "clusters": both})).render();
    assert_eq!(listed(), json!(["hub/core.yaml"]));
    assert!(!fleet.exists(KEY_FILE));
    fleet.assert_up_to_date();
}

/// Both names would apply `fleet` and `fleet-age`, and the new, empty profiles would prune all.
#[test]
fn a_new_name_for_the_same_kubeconfig_is_refused() {
    let fleet =
        Fleet::at_root(json!({"cluster": {"kubeconfigSecret": {"name": "admin"}}})).rendered();
    fleet
        .set(json!({"cluster": {"name": "core"}}))
        .refusal()
        .assert_stderr_has("flux-system/admin");
}

mod with_tools {
    use super::*;

    #[test]
    fn absent_lists_what_keeps_running_and_what_to_revoke() {
        let fleet = Fleet::at_root(attached());
        fleet.set(json!({"fleet": {"auth": {"copy": "fleet-git"}}})).render();
        let output = fleet.set(state("absent")).render();
        let (stays, revoke) = output.stdout.split_once("revoke").unwrap();
        for object in ["Flux", "Kustomization flux-system/fleet"] {
            assert!(stays.contains(object), "no {object} in {stays}");
        }
        for credential in ["fleet-git", "flux-system/edge-kubeconfig", "age key"] {
            assert!(revoke.contains(credential), "no {credential} in {revoke}");
        }
        // Flux prunes the hub objects only if the folder still builds.
        assert_eq!(fleet.document("kustomization.yaml")["resources"], json!([]));
        assert_eq!(fleet.kustomize_build(".").succeeds().stdout, "");
    }
}
