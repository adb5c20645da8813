//! The `packages` section's staged folders.

use serde_json::{Value, json};

use crate::support::fleet::CONFIG;
use crate::support::fleet::Fleet;
use crate::support::objects::{annotated, config_map, local_config, namespace, object};
use crate::support::yaml::{self, text};

fn for_cluster(cluster: &str, object: Value) -> Value {
    annotated(object, "nephio.org/cluster-name", cluster)
}

fn settings_for(cluster: &str) -> Value {
    for_cluster(cluster, config_map("default", "settings"))
}

fn built_names(fleet: &Fleet, step: &str) -> Vec<String> {
    let built = fleet.flux_build(step, &[]);
    built.iter().map(|object| text(&object["metadata"]["name"]).to_owned()).collect()
}

#[test]
fn a_source_names_another_repository_whose_paths_start_at_its_root() {
    let fleet =
        Fleet::new("packages: {staged: [{name: cni, path: edge-01/cni, source: {name: staging}}]}");
    assert!(fleet.render().stdout.contains("- GitRepository flux-system/staging"));
    let step = fleet.step("cni");
    assert_eq!(step["path"], "./edge-01/cni");
    let source = json!({"kind": "GitRepository", "name": "staging", "namespace": "flux-system"});
    assert_eq!(step["sourceRef"], source);
}

#[test]
fn packages_come_before_and_after_the_steps_of_any_section() {
    let fleet = Fleet::new(
        "
        cluster: {key: none, dependsOn: [{name: provision}]}
        flux: {}
        packages:
          staged:
          - {name: late, path: late, dependsOn: [sync]}
          - {name: cni, path: cni, before: [flux]}
          - {name: alerts, path: alerts}",
    );
    fleet
        .put_subpackage("late", &[config_map("default", "late")])
        .put_subpackage("cni", &[config_map("kube-system", "cni")])
        .put_subpackage("alerts", &[config_map("flux-system", "alerts")]);
    let steps = fleet.after_render().steps();
    for step in
        ["cni", "flux after cni, provision", "late after sync", "alerts after cni, provision"]
    {
        assert!(steps.contains(&step.to_owned()), "no {step:?} in {steps:#?}");
    }
}

#[test]
fn a_package_comes_after_the_one_that_creates_its_namespace() {
    let fleet = Fleet::new("packages: {staged: auto}");
    let staged = |folder, object| fleet.put_subpackage(folder, &[for_cluster("edge-01", object)]);
    staged("a-user", config_map("shared", "settings"));
    staged("builtin", config_map("kube-system", "settings"));
    staged("z-creator", namespace("shared"));
    let mut steps = fleet.after_render().steps();
    steps.sort();
    assert_eq!(steps, ["a-user after z-creator", "builtin", "z-creator"]);
}

#[test]
fn a_package_comes_after_the_one_that_defines_its_kind() {
    let fleet = Fleet::new("packages: {staged: auto}");
    let mut definition =
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", "nets.example.com");
    definition["spec"] = json!({"group": "example.com", "names": {"kind": "Net"}});
    let net = object("example.com/v1", "Net", "default", "one");
    fleet.put_subpackage("nets", &[for_cluster("edge-01", net)]);
    fleet.put_subpackage("operator", &[for_cluster("edge-01", definition)]);
    assert_eq!(fleet.after_render().steps(), ["operator", "nets after operator"]);
}

#[test]
fn a_listed_folder_that_is_missing_or_another_clusters_gets_a_warning() {
    let fleet = Fleet::new("packages: {staged: [{name: a, path: typo}, {name: b, path: ten}]}");
    fleet.put_subpackage("ten", &[settings_for("edge-010")]);
    let output = fleet.render();
    output
        .assert_stderr_has("the folder `typo` has no manifests")
        .assert_stderr_has("cluster `edge-010`");
}

#[test]
fn a_staged_folder_before_flux_may_use_its_namespace_but_not_its_kinds() {
    let fleet = Fleet::new(
        "secrets: [{name: pull, namespace: flux-system, from: {copy: pull}}]\nflux: {}\npackages: {staged: [{name: namespaces, path: cni, before: [flux]}]}",
    );
    fleet.put("fleet/cni/a.yaml", &object("v1", "ConfigMap", "flux-system", "a"));
    let steps = fleet.after_render().steps();
    assert_eq!(
        steps[..3],
        ["create-namespaces", "namespaces after create-namespaces", "flux after namespaces"]
    );

    fleet.put(
        "fleet/cni/b.yaml",
        &object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "default", "b"),
    );
    fleet.assert_refused(&[("staged[0].before", "before Flux is installed")]);
    fleet.set("packages: {staged: [{name: namespaces, path: cni}]}");
    fleet.render();
    assert!(fleet.explain(CONFIG).succeeds().stdout.contains(". namespaces (after flux)"));
}

mod with_tools {
    use super::*;

    #[test]
    fn a_step_points_at_its_folder_and_nothing_is_copied() {
        let fleet = Fleet::new("packages: {staged: [{name: cni, path: 'sites/{cluster}/cni'}]}");
        let mut settings = config_map("kube-system", "settings");
        settings["data"] = json!({"script": "echo ${x} $y"});
        let local = local_config(config_map("", "kptfile.kpt.dev"));
        fleet.put_subpackage("sites/edge-01/cni", &[namespace("cni"), settings.clone(), local]);
        let changed = fleet.changes();
        assert_eq!(
            changed,
            [
                "fleet/hub/edge-01.yaml",
                "fleet/keys/edge-01_readers.yaml",
                "fleet/kustomization.yaml"
            ]
        );

        let step = fleet.step("cni");
        assert_eq!(step["path"], "./fleet/sites/edge-01/cni");
        assert_eq!(step["kubeConfig"]["secretRef"]["name"], "edge-01-kubeconfig");
        assert_eq!(step["wait"], true);
        let built = fleet.flux_build("cni", &[]);
        assert_eq!(built.len(), 2, "neither the Kptfile nor local config: {built:#?}");
        assert_eq!(yaml::find(&built, "ConfigMap", "settings")["data"], settings["data"]);
        let annotations = &yaml::find(&built, "Namespace", "cni")["metadata"]["annotations"];
        assert_eq!(annotations["kustomize.toolkit.fluxcd.io/prune"], "disabled");
    }

    #[test]
    fn auto_selects_exactly_this_clusters_subpackages_under_every_host() {
        let fleet = Fleet::new("packages: {staged: auto}");
        fleet
            .put_subpackage(
                "staging/cni",
                &[config_map("default", "unmarked"), settings_for("edge-01")],
            )
            .put_subpackage("staging/ten", &[settings_for("edge-010")])
            .put_subpackage("staging/edge", &[settings_for("edge")])
            .put_subpackage("staging/nobody", &[config_map("default", "settings")])
            .put("fleet/loose/settings.yaml", &settings_for("edge-01"));
        fleet.kpt_render("fleet").succeeds();
        assert_eq!(fleet.steps(), ["cni"]);
        assert_eq!(fleet.step("cni")["path"], "./fleet/staging/cni");
        assert_eq!(built_names(&fleet, "cni"), ["unmarked", "settings"]);
        assert_eq!(fleet.changes(), [""; 0]);
    }

    #[test]
    fn auto_includes_nested_packages_and_distinguishes_equal_names() {
        let fleet = Fleet::new("packages: {staged: auto}");
        for (folder, name) in [("a/net", "one"), ("a/net/crd", "two"), ("b/net", "three")] {
            fleet.put_subpackage(folder, &[for_cluster("edge-01", config_map("default", name))]);
        }
        assert_eq!(fleet.after_render().steps(), ["a-net", "b-net"]);
        assert_eq!(built_names(&fleet, "a-net"), ["two", "one"]);
    }

    #[test]
    fn a_package_with_a_sealed_secret_is_opened_with_the_hubs_key() {
        let fleet = Fleet::new("packages: {staged: [{name: a, path: a}, {name: b, path: b}]}");
        let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}";
        fleet.write("fleet/a/secret.yaml", fleet.hub_key.encrypt(secret));
        fleet.put_subpackage("b", &[namespace("b")]).render();
        assert_eq!(fleet.step("a")["decryption"]["secretRef"]["name"], "sops-age");
        assert!(fleet.step("b")["decryption"].is_null());
    }
}
