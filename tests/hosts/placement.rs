//! Files stay where they belong, whoever runs the render and from where.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::objects::workload;

/// The package in the folder `fleet` of its repository, without a Kptfile.
fn in_a_folder(path: &str) -> Fleet {
    let fleet = Fleet::at_root(json!({"fleet": {"path": path}}));
    fleet.write("fleet/bootstrap.yaml", fleet.read(CONFIG)).remove(CONFIG);
    fleet
}

#[test]
fn a_first_render_from_the_top_writes_into_the_folder_that_the_config_names() {
    let fleet = in_a_folder("fleet");
    fleet.render();
    assert!(fleet.exists(&format!("fleet/{KEY_FILE}")) && !fleet.exists(KEY_FILE));
    fleet.repo.render("fleet").arg("--check").succeeds();
}

#[test]
fn a_render_from_the_top_moves_no_package_that_has_the_users_own_listing() {
    let fleet = in_a_folder("elsewhere");
    fleet.write("fleet/kustomization.yaml", "resources: [hub/edge.yaml]\n");
    fleet.repo.render("fleet").succeeds();
    assert_eq!(fleet.changes(), [""; 0]);
}

#[test]
fn a_backup_of_a_key_is_never_deleted() {
    let fleet = Fleet::at_root(json!({})).rendered();
    fleet.write("escrow/key.yaml", fleet.read(KEY_FILE));
    fleet.refusal().assert_stderr_has("escrow/key.yaml").assert_stderr_has("out of the package");
}

#[test]
fn a_cluster_is_retired_as_a_whole_whatever_the_part() {
    let fleet = Fleet::at_root(json!({})).rendered();
    fleet.set(json!({"part": "cluster", "cluster": {"state": "absent"}})).render();
    assert!(
        !fleet.exists("hub")
            && !fleet.exists("bootstrap/edge/sync")
            && fleet.exists("keys/edge.yaml")
    );
}

#[test]
fn a_kustomization_may_not_sync_the_clusters_own_profiles_again() {
    for path in ["profiles/edge/apps", "profiles/edge"] {
        let fleet =
            Fleet::at_root(json!({"flux": {"kustomizations": [{"name": "x", "path": path}]}}));
        fleet.refusal().assert_stderr_has("spec.flux.kustomizations[0].path");
    }
}

#[test]
fn a_config_that_flux_would_apply_is_refused() {
    let fleet = Fleet::at_root(json!({}));
    let mut config = fleet.document(CONFIG);
    config["metadata"]["annotations"] = json!({});
    fleet.put("profiles/edge/apps/config.yaml", &config).remove(CONFIG);
    fleet.refusal().assert_stderr_has("Flux would apply this config");
}

#[test]
fn a_listed_hub_file_that_is_gone_gets_a_warning() {
    let fleet = Fleet::at_root(json!({})).rendered();
    fleet.replace("kustomization.yaml", "resources:", "resources:\n- hub/old.yaml");
    fleet.render().assert_stderr_has("hub/old.yaml is listed but is not in the package");
}

#[test]
fn a_refused_folder_neither_adds_an_error_nor_hides_a_cycle() {
    let entries = json!([
        {"name": "a", "path": "a", "dependsOn": ["b"]},
        {"name": "b", "path": ".", "dependsOn": ["a"]},
    ]);
    let fleet = Fleet::at_root(json!({"flux": {"kustomizations": entries}}));
    fleet.replace(CONFIG, "local-config", "note");
    let refusal = fleet.refusal();
    refusal.assert_stderr_has("[1].path").assert_stderr_has("a -> b -> a");
    assert_eq!(refusal.stderr.lines().count(), 2, "{}", refusal.stderr);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_users_line_in_the_listing_stays_though_kpt_hides_its_file() {
        let fleet = Fleet::at_root(json!({})).rendered();
        fleet.put("hub/mine.yaml", &workload("mine")).write(".krmignore", "mine.yaml\n");
        fleet.replace("kustomization.yaml", "resources:", "resources:\n- hub/mine.yaml");
        let arguments = ["fn", "eval", ".", "--exec", "bootstrap-cluster", "--fn-config", CONFIG];
        fleet.tool("kpt").args(arguments).succeeds();
        assert!(fleet.read("kustomization.yaml").contains("- hub/mine.yaml"));
    }
}
