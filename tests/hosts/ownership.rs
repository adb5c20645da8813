//! A run replaces what it generated for its clusters, and nothing else.

use serde_json::json;

use crate::hosts::expected::{expected, generated};
use crate::support::fleet::{CONFIG, Fleet, HOSTS, HUB_FILE, Host, KEY_FILE};
use crate::support::objects::{config_map, kptfile, to_yaml};
use crate::support::yaml;
use crate::test_under_each_host;

const LISTING: &str = "fleet/kustomization.yaml";

fn rendered(host: Host) -> Fleet {
    let fleet = Fleet::example(json!({}));
    fleet.under(host).succeeds();
    fleet
}

test_under_each_host!(a_changed_config_changes_only_what_follows_from_it);
fn a_changed_config_changes_only_what_follows_from_it(host: Host) {
    let fleet = rendered(host);
    fleet.configure(json!({"fleet": {"branch": "next"}}));
    assert_eq!(fleet.changes_by(fleet.under(host)), ["fleet/bootstrap/edge-01/sync/sync.yaml"]);
}

test_under_each_host!(dropping_auth_removes_its_step_and_says_what_stays);
fn dropping_auth_removes_its_step_and_says_what_stays(host: Host) {
    let fleet = rendered(host);
    let key = fleet.read(KEY_FILE);
    fleet.configure(json!({"fleet": {"auth": null}}));
    fleet.under(host).succeeds().assert_says("Secret flux-system/fleet-auth");
    assert!(!fleet.exists("fleet/bootstrap/edge-01/copy-fleet-git/secret.yaml"));
    assert_eq!(fleet.package().files_containing("fleet-git"), [""; 0]);
    assert_eq!(fleet.package().files_containing("fleet-auth"), [""; 0]);
    assert_eq!(fleet.read(KEY_FILE), key);
    fleet.assert_unchanged_under(host);
}

test_under_each_host!(edited_renamed_and_moved_items_are_put_back_and_the_key_is_kept);
fn edited_renamed_and_moved_items_are_put_back_and_the_key_is_kept(host: Host) {
    let fleet = rendered(host);
    let key = fleet.cluster_key();
    fleet.replace(HUB_FILE, "name: edge-01-", "name: prod-edge-01-");
    fleet.replace(HUB_FILE, "  prune: false", "  prune: true\n  force: true");
    fleet.replace(KEY_FILE, "namespace: flux-system", "namespace: elsewhere");
    fleet.write("fleet/moved.yaml", fleet.read(KEY_FILE)).remove(KEY_FILE);
    fleet.remove("fleet/clusters/edge-01/apps.yaml");
    fleet.under(host).succeeds();
    assert_eq!(generated(&fleet.package()), expected(), "under {host:?}");
    assert_eq!(fleet.cluster_key().identity, key.identity);
}

test_under_each_host!(a_foreign_file_or_object_in_the_way_is_an_error);
fn a_foreign_file_or_object_in_the_way_is_an_error(host: Host) {
    let duplicate = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "edge-01-sync", "namespace": "flux-system"},
    });
    let fleet = Fleet::example(json!({}));
    fleet.put(HUB_FILE, &config_map("", "mine"));
    fleet
        .refusal_under(host)
        .assert_stderr_has("hub/edge-01.yaml")
        .assert_stderr_has("ConfigMap mine");
    fleet.remove(HUB_FILE);
    fleet.put("fleet/mine.yaml", &duplicate);
    fleet.refusal_under(host).assert_stderr_has("mine.yaml").assert_stderr_has("rename or remove");
}

#[test]
fn a_generated_file_that_was_copied_is_an_error() {
    let fleet = rendered(Host::Folder);
    fleet.write("fleet/copy.yaml", fleet.read("fleet/clusters/edge-01/apps.yaml"));
    fleet.refusal().assert_stderr_has("copy.yaml").assert_stderr_has("annotations");
}

test_under_each_host!(a_users_kustomization_must_list_our_files_and_is_never_edited);
fn a_users_kustomization_must_list_our_files_and_is_never_edited(host: Host) {
    let listing = |resources: &[&str]| json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources});
    let fleet = Fleet::example(json!({}));
    // It hides only the profile's marker.
    fleet.put("fleet/profiles/edge-01/apps/kustomization.yaml", &listing(&[]));
    fleet.put(LISTING, &listing(&[]));
    fleet.refusal_under(host).assert_stderr_has("add the line `- hub/edge-01.yaml`");
    fleet.put(LISTING, &listing(&["hub/edge-01.yaml"])).under(host).succeeds();
    assert_eq!(fleet.read(LISTING), to_yaml(&listing(&["hub/edge-01.yaml"])));
    fleet.put("fleet/clusters/edge-01/kustomization.yaml", &listing(&["apps.yaml"]));
    fleet.refusal_under(host).assert_stderr_has("add the line `- infra-configs.yaml`");
}

test_under_each_host!(a_line_added_to_our_kustomization_stays);
fn a_line_added_to_our_kustomization_stays(host: Host) {
    let fleet = rendered(host);
    fleet.put("fleet/mine.yaml", &config_map("", "mine"));
    fleet.write(LISTING, fleet.read(LISTING) + "- mine.yaml\n");
    fleet.configure(json!({"clusters": [{"name": "edge-01"}, {"name": "edge-02"}]}));
    fleet.under(host).succeeds();
    let resources = json!(["hub/edge-01.yaml", "hub/edge-02.yaml", "mine.yaml"]);
    assert_eq!(fleet.document(LISTING)["resources"], resources);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_second_render_changes_no_file_whichever_host_made_the_first() {
        for first in HOSTS {
            let fleet = rendered(first);
            for second in HOSTS {
                fleet.assert_unchanged_under(second);
            }
        }
    }

    #[test]
    fn a_pipeline_that_renames_our_items_is_idempotent() {
        let fleet = Fleet::example(json!({}));
        let mut kptfile = fleet.document("fleet/Kptfile");
        let rename = json!({"exec": "sed s/edge-01-sync$/prod-edge-01-sync/"});
        kptfile["pipeline"]["mutators"].as_array_mut().unwrap().push(rename);
        fleet.put("fleet/Kptfile", &kptfile).under(Host::Kpt).succeeds();
        fleet.assert_unchanged_under(Host::Kpt);
        let hub = fleet.documents(HUB_FILE);
        assert_eq!(hub.len(), 5);
        yaml::find(&hub, "Kustomization", "prod-edge-01-sync");
    }

    #[test]
    fn two_short_form_runs_for_two_clusters_leave_both() {
        let fleet = Fleet::example(json!({}));
        fleet.remove(CONFIG).remove("fleet/Kptfile");
        fleet.eval("edge-01").succeeds();
        let first = fleet.package();
        fleet.eval("edge-02").succeeds();
        let both = fleet.package();
        let mut changed = both.changed_since(&first);
        changed.retain(|file| !file.contains("edge-02"));
        assert_eq!(changed, ["kustomization.yaml"]);
        assert_eq!(both.0.len(), 2 * first.0.len() - 1);
        assert_eq!(
            fleet.document(LISTING)["resources"],
            json!(["hub/edge-01.yaml", "hub/edge-02.yaml"])
        );
        fleet.eval("edge-01").succeeds();
        assert_eq!(fleet.package(), both);
    }

    #[test]
    fn a_renamed_cluster_keeps_its_old_files_with_a_warning() {
        let fleet = rendered(Host::Kpt);
        let key = fleet.read(KEY_FILE);
        fleet.configure(json!({"cluster": {"name": "edge-02"}}));
        fleet.under(Host::Kpt).succeeds().assert_stderr_has("`state: absent`");
        assert_eq!(fleet.read(KEY_FILE), key);
    }

    #[test]
    fn a_package_renders_in_its_own_folder_as_part_of_a_larger_one() {
        let fleet = Fleet::example(json!({}));
        fleet.put("Kptfile", &kptfile("repository")).kpt_render(".").succeeds();
        assert_eq!(generated(&fleet.package()), expected());
        assert!(!fleet.exists("hub") && !fleet.exists("kustomization.yaml"));
        fleet.assert_unchanged_under(Host::Kpt);
    }

    #[test]
    fn a_filtered_run_may_update_items_but_not_add_any() {
        let fleet = rendered(Host::Kpt);
        let mut kptfile = fleet.document("fleet/Kptfile");
        kptfile["pipeline"]["mutators"][0]["exclude"] = json!([{"name": "mine"}]);
        fleet.put("fleet/Kptfile", &kptfile).put("fleet/mine.yaml", &config_map("", "mine"));
        fleet.configure(json!({"fleet": {"branch": "next"}}));
        assert_eq!(
            fleet.changes_by(fleet.under(Host::Kpt)),
            ["fleet/bootstrap/edge-01/sync/sync.yaml"]
        );
        fleet.configure(json!({"cluster": {"name": "edge-02"}}));
        fleet.refusal_under(Host::Kpt).assert_stderr_has("filter");
    }
}
