//! Components, lockdown, Flux Operator, private mirrors and a key in the controller.

use serde_json::json;

use crate::support::fleet::{Fleet, HUB_FILE};
use crate::support::objects::secret;
use crate::support::yaml;

const MIRROR: &str = "url: 'oci://mirror.example.com/flux'";

#[test]
fn lockdown_gives_each_of_our_kustomizations_its_account() {
    let fleet = Fleet::new("flux: {multitenant: true, owner: cluster, kustomizations: [{name: a, path: /a, serviceAccountName: tenant}]}").rendered();
    let root = fleet.generated("Kustomization", "fleet")["spec"].take();
    for spec in [root, fleet.synced("fleet-apps"), fleet.synced("fleet-flux")] {
        assert_eq!(spec["serviceAccountName"], "kustomize-controller");
    }
    assert_eq!(fleet.synced("fleet-a")["serviceAccountName"], "tenant");
    assert!(fleet.step("sync")["serviceAccountName"].is_null());
}

#[test]
fn the_operator_comes_first_and_its_instance_is_never_pruned() {
    let fleet = Fleet::new("flux: {installer: operator, version: 2.8.x, registry: mirror.example.com/fluxcd, multitenant: true, components: [source-controller, kustomize-controller]}").rendered();
    assert_eq!(
        fleet.steps(),
        ["flux-operator", "flux", "secrets after flux", "sync after flux, secrets"]
    );
    assert_eq!(fleet.step("flux-operator")["path"], "./flux-operator");
    let instance = fleet.generated("FluxInstance", "flux");
    let mut expected = json!({ "distribution": {"version": "2.8.x", "registry": "mirror.example.com/fluxcd", "variant": "upstream-alpine"},
        "components": ["source-controller", "kustomize-controller"],
        "cluster": {"type": "kubernetes", "multitenant": true},
    });
    let patch = &instance["spec"]["kustomize"]["patches"][0];
    assert_eq!(patch["target"], json!({"kind": "CustomResourceDefinition"}));
    assert!(patch["patch"].as_str().unwrap().contains("fluxcd.controlplane.io/prune: disabled"));
    let flags = &instance["spec"]["kustomize"]["patches"][1];
    assert!(flags["patch"].as_str().unwrap().contains("--requeue-dependency"));
    expected["kustomize"] = json!({"patches": [patch, flags]});
    assert_eq!(instance["spec"], expected);
    assert_eq!(
        instance["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"],
        "disabled"
    );

    assert_eq!(fleet.set("flux: {owner: cluster}").render().stderr, "");
    assert_eq!(fleet.spec("fleet/clusters", "FluxInstance", "flux"), expected);
    fleet.set("flux: {installer: null}").refusal().assert_says("annotate fluxinstance flux");
}

#[test]
fn a_private_mirror_takes_the_hubs_pull_secret_or_a_sealed_one() {
    let fleet = Fleet::new(&format!("flux: {{artifact: {{{MIRROR}, auth: {{copy: pull}}}}}}"));
    assert!(
        fleet
            .render()
            .stdout
            .contains("Secret flux-system/pull, of type kubernetes.io/dockerconfigjson")
    );
    assert_eq!(
        yaml::find(&fleet.documents(HUB_FILE), "OCIRepository", "edge-01-flux")["spec"]["secretRef"]
            ["name"],
        "pull"
    );
    fleet.set("flux: {owner: cluster}").assert_refused(&[("flux.artifact.auth", "use `seal`")]);

    fleet.put("fleet/pull.yaml", &secret("", "pull", json!({".dockerconfigjson": "{}"})));
    assert!(
        fleet
            .set("flux: {artifact: {auth: {copy: null, seal: pull}}}")
            .render()
            .stdout
            .contains("and decrypts")
    );
    assert_eq!(
        fleet.open("fleet/hub/edge-01-flux-registry.yaml")["type"],
        "kubernetes.io/dockerconfigjson"
    );
    assert_eq!(
        fleet.spec("fleet/clusters", "OCIRepository", "fleet-flux")["secretRef"]["name"],
        "fleet-flux-registry"
    );
    fleet.open_secret("fleet-flux-registry");
    fleet.assert_up_to_date();
    fleet.set("delivery: inline").assert_refused(&[("flux.artifact.auth", "name it with `copy`")]);
}

#[test]
fn a_cluster_with_its_own_kms_identity_gets_no_key() {
    let fleet = Fleet::new("{hub: null, cluster: {key: controller}}").rendered();
    assert_eq!(fleet.steps(), ["flux", "sync"]);
    assert_eq!(fleet.synced("fleet-apps")["decryption"], json!({"provider": "sops"}));
    assert_eq!(fleet.package().files_containing("creation_rules"), [""; 0]);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_registry_replaces_the_images_of_the_docker_hub_artifact() {
        let fleet = Fleet::new("flux: {artifact: 'oci://docker.io/fluxcd/flux-manifests', registry: mirror.example.com/flux}").rendered();
        let manifests = fleet
            .tool("flux")
            .args(["install", "--export", "--registry=docker.io/fluxcd"])
            .succeeds()
            .stdout;
        let kustomization =
            json!({"resources": ["flux.yaml"], "images": fleet.step("flux")["images"]});
        fleet
            .put("artifact/kustomization.yaml", &kustomization)
            .write("artifact/flux.yaml", manifests);
        let built = fleet.kustomize_build("artifact").succeeds().stdout;
        assert!(
            built.contains("image: mirror.example.com/flux/source-controller:")
                && !built.contains("image: docker.io")
        );
    }
}
