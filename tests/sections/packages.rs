//! The `packages` section's staged folders.

use serde_json::{Value, json};

use crate::fleet::{Fleet, annotated, config_map, local_config, namespace, object};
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
fn a_step_points_at_its_folder_and_nothing_is_copied() {
    let fleet = Fleet::new("packages: {staged: [{name: cni, path: 'sites/{cluster}/cni'}]}");
    let mut settings = config_map("kube-system", "settings");
    settings["data"] = json!({"script": "echo ${x} $y"});
    let local = local_config(config_map("", "kptfile.kpt.dev"));
    fleet.subpackage("sites/edge1/cni", &[namespace("cni"), settings.clone(), local]);
    let changed = fleet.changes(fleet.command());
    assert_eq!(changed, ["fleet/hub/edge1.yaml", "fleet/kustomization.yaml"]);

    let step = fleet.step("cni");
    assert_eq!(step["path"], "./fleet/sites/edge1/cni");
    assert_eq!(step["kubeConfig"]["secretRef"]["name"], "edge1-kubeconfig");
    assert_eq!(step["wait"], true);
    let built = fleet.flux_build("cni", &[]);
    assert_eq!(built.len(), 2, "neither the Kptfile nor local config: {built:#?}");
    assert_eq!(yaml::find(&built, "ConfigMap", "settings")["data"], settings["data"]);
    let annotations = &yaml::find(&built, "Namespace", "cni")["metadata"]["annotations"];
    assert_eq!(annotations["kustomize.toolkit.fluxcd.io/prune"], "disabled");
}

#[test]
fn a_source_names_another_repository_whose_paths_start_at_its_root() {
    let fleet =
        Fleet::new("packages: {staged: [{name: cni, path: edge1/cni, source: {name: staging}}]}");
    assert!(fleet.command().succeeds().stdout.contains("- GitRepository flux-system/staging"));
    let step = fleet.step("cni");
    assert_eq!(step["path"], "./edge1/cni");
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
        .subpackage("late", &[config_map("default", "late")])
        .subpackage("cni", &[config_map("kube-system", "cni")])
        .subpackage("alerts", &[config_map("flux-system", "alerts")]);
    let steps = fleet.render().steps();
    for step in ["cni after provision", "flux after cni", "late after sync", "alerts after flux"] {
        assert!(steps.contains(&step.to_owned()), "no {step:?} in {steps:#?}");
    }
}

#[test]
fn a_package_comes_after_the_one_that_creates_its_namespace() {
    let fleet = Fleet::new("packages: {staged: auto}");
    let staged = |folder, object| fleet.subpackage(folder, &[for_cluster("edge1", object)]);
    staged("a-user", config_map("shared", "settings"));
    staged("builtin", config_map("kube-system", "settings"));
    staged("z-creator", namespace("shared"));
    let mut steps = fleet.render().steps();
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
    fleet.subpackage("nets", &[for_cluster("edge1", net)]);
    fleet.subpackage("operator", &[for_cluster("edge1", definition)]);
    assert_eq!(fleet.render().steps(), ["operator", "nets after operator"]);
}

#[test]
fn auto_takes_exactly_this_clusters_subpackages_under_every_host() {
    let fleet = Fleet::new("packages: {staged: auto}");
    fleet
        .subpackage("staging/cni", &[config_map("default", "unmarked"), settings_for("edge1")])
        .subpackage("staging/ten", &[settings_for("edge10")])
        .subpackage("staging/edge", &[settings_for("edge")])
        .subpackage("staging/nobody", &[config_map("default", "settings")])
        .write("loose/settings.yaml", &settings_for("edge1"));
    fleet.repo.kpt_render("fleet").succeeds();
    assert_eq!(fleet.steps(), ["cni"]);
    assert_eq!(fleet.step("cni")["path"], "./fleet/staging/cni");
    assert_eq!(built_names(&fleet, "cni"), ["unmarked", "settings"]);
    assert_eq!(fleet.changes(fleet.command()), [""; 0]);
}

#[test]
fn auto_brings_inner_packages_along_and_tells_namesakes_apart() {
    let fleet = Fleet::new("packages: {staged: auto}");
    for (folder, name) in [("a/net", "one"), ("a/net/crd", "two"), ("b/net", "three")] {
        fleet.subpackage(folder, &[for_cluster("edge1", config_map("default", name))]);
    }
    assert_eq!(fleet.render().steps(), ["a-net", "b-net"]);
    assert_eq!(built_names(&fleet, "a-net"), ["two", "one"]);
}

#[test]
fn auto_warns_when_it_finds_nothing() {
    let fleet = Fleet::new("packages: {staged: auto}");
    fleet.subpackage("cni", &[settings_for("edge10")]);
    fleet.command().succeeds().assert_stderr_has("warning: bootstrap.yaml: spec.packages.staged");
}

#[test]
fn a_package_that_names_two_clusters_is_refused() {
    let fleet = Fleet::new("packages: {staged: auto}");
    let other = for_cluster("edge10", config_map("default", "other"));
    fleet.subpackage("cni", &[settings_for("edge1"), other]);
    fleet.assert_refused(&[("packages.staged", "more than one cluster: edge1, edge10")]);
}

#[test]
fn a_listed_folder_that_is_missing_or_another_clusters_gets_a_warning() {
    let fleet = Fleet::new("packages: {staged: [{name: a, path: typo}, {name: b, path: ten}]}");
    fleet.subpackage("ten", &[settings_for("edge10")]);
    let output = fleet.command().succeeds();
    output.assert_stderr_has("no item lies in `typo`").assert_stderr_has("cluster `edge10`");
}

#[test]
fn a_package_with_a_sealed_secret_is_opened_with_the_hubs_key() {
    let fleet = Fleet::new("packages: {staged: [{name: a, path: a}, {name: b, path: b}]}");
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {k: v}}";
    fleet.repo.write("fleet/a/secret.yaml", fleet.key.encrypt(secret));
    fleet.subpackage("b", &[namespace("b")]).render();
    assert_eq!(fleet.step("a")["decryption"]["secretRef"]["name"], "sops-age");
    assert!(fleet.step("b")["decryption"].is_null());
}

#[test]
fn lists_that_flux_could_not_run_are_refused() {
    let fleet = Fleet::new("packages: {}");
    let context = local_config(config_map("", "kptfile.kpt.dev"));
    fleet.subpackage("all/a", &[context.clone(), namespace("a")]);
    fleet.subpackage("all/b", &[context, config_map("a", "settings")]);
    for (entries, field, words) in [
        ("{name: a, path: all/a, before: [flux]}", "[0].before", "no step is named `flux`"),
        ("{name: a, path: all/a, dependsOn: [b]}", "[0].dependsOn", "`b`"),
        ("{name: a, path: all/a, dependsOn: [b]}, {name: b, path: all/b}", "", "a -> b"),
        ("{name: a, path: all/a}, {name: a, path: all/b}", "", "`a`"),
        ("{name: a, path: .}", "[0].path", "this function generates"),
        ("{name: a, path: all}", "[0]", "Flux cannot build the folder"),
    ] {
        fleet.configure(&format!("packages: {{staged: [{entries}]}}"));
        fleet.assert_refused(&[(field, words)]);
    }
}
