//! Who applies Flux, and how a locked-down hub reaches the cluster.

use serde_json::{Value, json};

use crate::support::fleet::{CONFIG, Fleet};
use crate::support::flux_manifests::bootstrap_sync;
use crate::support::yaml::{self, elements};

fn owner(owner: &str) -> Value {
    json!({"flux": {"owner": owner}})
}

fn steps(fleet: &Fleet) -> Vec<Value> {
    let objects = fleet.objects("hub").into_iter().filter(|one| one["kind"] == "Kustomization");
    let specs: Vec<_> = objects.map(|mut object| object["spec"].take()).collect();
    assert!(!specs.is_empty());
    specs
}

#[test]
fn openshift_patches_come_before_the_users_wherever_flux_is_applied() {
    let own = json!({"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/replicas, value: 2}"});
    let fleet = Fleet::at_root(json!({
        "cluster": {"platform": "openshift"},
        "flux": {"owner": "cluster", "patches": [own]},
    }))
    .rendered();
    let on_hub = fleet.step("flux");
    let on_cluster = fleet.synced("fleet-flux");
    let patches = elements(&on_cluster["patches"]);
    assert!(patches[0]["patch"].to_string().contains("fsGroup"));
    assert_eq!(patches.last(), Some(&own));
    assert!(elements(&on_hub["patches"]).starts_with(patches));
}

#[test]
fn a_cluster_that_owns_flux_gets_it_once_from_the_hub_and_then_from_its_own_folder() {
    let fleet = Fleet::at_root(json!({})).rendered();
    assert!(!fleet.step("flux")["patches"].to_string().contains("IfNotPresent"));

    fleet.set(owner("cluster")).set(json!({"flux": {"version": "v2.8.1"}}));
    assert_eq!(fleet.changes(), ["clusters/edge/flux.yaml", "hub/edge.yaml"]);
    assert!(fleet.step("flux")["patches"].to_string().contains("IfNotPresent"));
    assert_eq!(fleet.spec("clusters/edge", "OCIRepository", "fleet-flux")["ref"]["tag"], "v2.8.1");
    assert_eq!(fleet.synced("fleet-flux")["prune"], false);
}

#[test]
fn a_config_map_can_replace_the_kubeconfig_secret() {
    let fleet =
        Fleet::at_root(json!({"cluster": {"kubeconfigConfigMap": {"name": "edge-identity"}}}));
    let summary = fleet.render().stdout;
    assert!(summary.contains("ConfigMap flux-system/edge-identity"), "{summary}");
    assert!(!summary.contains("edge-kubeconfig"), "{summary}");
    for step in steps(&fleet) {
        assert_eq!(step["kubeConfig"], json!({"configMapRef": {"name": "edge-identity"}}));
    }

    fleet.set(json!({"cluster": {"kubeconfigSecret": {"name": "too"}}}));
    fleet.refusal().assert_stderr_has("keep one of them");
}

mod with_tools {
    use super::*;

    /// The two root Kustomizations would both apply every object of the folder.
    #[test]
    fn a_folder_that_flux_bootstrap_syncs_is_not_synced_twice() {
        let fleet = Fleet::at_root(owner("none"));
        fleet.write("clusters/edge/flux-system/gotk-sync.yaml", bootstrap_sync("./clusters/edge"));
        fleet.refusal().assert_stderr_has("gotk-sync.yaml");
    }

    #[test]
    fn the_command_that_syncs_the_package_names_the_hubs_service_account() {
        let fleet = Fleet::new(
            "{hub: {serviceAccountName: robot, sourceRef: {namespace: tenant}}, cluster: {namespace: tenant}}",
        );
        let explained = fleet.explain(CONFIG).succeeds().stdout;
        let command =
            explained.lines().find(|line| line.contains("flux create kustomization")).unwrap();
        let sync = yaml::document(
            &fleet.bash(&fleet.hub_key, &format!("{command} --export")).succeeds().stdout,
        );
        assert_eq!(
            [&sync["metadata"]["namespace"], &sync["spec"]["sourceRef"]["namespace"]],
            ["tenant"; 2]
        );
        assert_eq!(sync["spec"]["serviceAccountName"], "robot");
        assert_eq!(explained.matches("create clusterrolebinding tenant-robot").count(), 2);
    }
}
