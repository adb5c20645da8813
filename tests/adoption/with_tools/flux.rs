//! `flux.from`, and configs that should have it.

use serde_json::json;

use crate::support::definitions::{Bootstrap, CLUSTER_FOLDER, instance, put_release};
use crate::support::fleet::{Fleet, KEY_FILE, URL};
use crate::support::objects::workload;
use crate::support::tools::BINARY;

const OTHER: Bootstrap<'static> =
    Bootstrap { url: URL, namespace: "flux", branch: "master", secret: "git-login" };
const WITHOUT_FROM: &str = "{cluster: {key: none}, flux: {owner: cluster, sync: {name: flux-system, path: '/clusters/{cluster}'}}}";

fn bootstrapped(bootstrap: &Bootstrap<'_>) -> Fleet {
    let fleet = Fleet::example("{}").in_checkout();
    let from = bootstrap.write(&fleet);
    fleet.set(json!({"hub": null, "fleet": {"url": null}, "flux": {"from": from}}));
    fleet
}

#[test]
fn the_namespace_the_branch_and_the_login_are_those_of_the_definition() {
    for delivery in ["folders", "inline"] {
        let fleet = bootstrapped(&OTHER);
        fleet.set(json!({"delivery": delivery})).render();
        assert_eq!(fleet.generated("GitRepository", "flux")["spec"]["ref"]["branch"], "master");
        assert_eq!(fleet.generated("Secret", "git-login")["metadata"]["namespace"], "flux");
        assert_eq!(fleet.step("flux")["path"], "./clusters/edge-01/flux");
        assert_eq!(fleet.step("sync")["healthChecks"][1]["namespace"], "flux");
        assert!(!fleet.exists(KEY_FILE));
        fleet.assert_up_to_date();
        fleet.check().succeeds();
    }
}

#[test]
fn the_step_builds_flux_as_its_kustomization_has_it_and_nothing_that_needs_flux() {
    let fleet = bootstrapped(&OTHER);
    fleet.write(
        "clusters/edge-01/flux/kustomization.yaml",
        r#"resources: [gotk-components.yaml, gotk-sync.yaml, monitor.yaml]
patches:
- target: {kind: Deployment}
  patch: '{kind: Deployment, apiVersion: apps/v1, metadata: {name: any}, spec: {template: {spec: {containers: [{name: manager, imagePullPolicy: Always}]}}}}'
- target: {name: kustomize-controller, kind: Deployment}
  patch: '[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "--concurrent=9"}]'
- target: {kind: Kustomization}
  patch: '[{"op": "add", "path": "/spec/decryption", "value": {"provider": "sops", "secretRef": {"name": "own-key"}}}]'
"#,
    );
    fleet.write("clusters/edge-01/flux/monitor.yaml", "{apiVersion: monitoring.coreos.com/v1, kind: PodMonitor, metadata: {name: a, namespace: flux}}");
    let warning = fleet.render().findings().remove(0);
    assert_eq!(warning.code, "undelivered-secret");
    warning.assert_remedy_has("{existing: own-key}");

    fleet.set("cluster: {key: {copy: key}}").render();
    assert_eq!(fleet.generated("Secret", "own-key")["metadata"]["namespace"], "flux");
    assert_eq!(
        fleet.generated("Kustomization", "flux")["spec"]["decryption"]["secretRef"]["name"],
        "own-key"
    );
    let built = fleet.flux_build("flux", &[]);
    assert!(built.iter().any(|each| each.to_string().contains("--concurrent=9")));
    for each in &built {
        assert!(
            !["PodMonitor", "GitRepository", "Kustomization"]
                .contains(&each["kind"].as_str().unwrap())
        );
        assert_eq!(
            each["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"],
            "IfNotPresent"
        );
    }
}

#[test]
fn without_a_hub_a_change_of_the_definition_needs_no_render() {
    let fleet = bootstrapped(&OTHER);
    fleet.set("{delivery: direct, fleet: {auth: {copy: null, existing: git-login}}}").render();
    Bootstrap { branch: "next", ..OTHER }.write(&fleet);
    fleet.assert_up_to_date();
}

#[test]
fn a_config_that_disagrees_with_its_folder_is_offered_from() {
    let fleet = Fleet::example(WITHOUT_FROM).in_checkout();
    let from =
        Bootstrap { branch: "master", secret: "git-login", ..Bootstrap::of(URL) }.write(&fleet);
    let error = fleet.refusal().only_error();
    for words in [
        "the components",
        "(master, not main)",
        "(git-login, not flux-system)",
        &format!("from: {from}"),
    ] {
        assert!(error.message.contains(words), "{error:#?}");
    }

    Bootstrap::of(URL).write(&fleet);
    fleet.set("flux: {components: [source-controller, kustomize-controller, helm-controller, notification-controller]}").render();
    let error =
        fleet.set("flux: {version: v2.8.7, clusterDomain: example.com}").refusal().only_error();
    assert!(
        error
            .message
            .contains("(2.8.8, not 2.8.7), the cluster domain (cluster.local, not example.com)"),
        "{error:#?}"
    );
}

#[test]
fn moving_to_from_deletes_nothing_and_keeps_the_key() {
    let fleet = Fleet::example(WITHOUT_FROM).in_checkout();
    fleet.put(&format!("{CLUSTER_FOLDER}/shop.yaml"), &workload("shop"));
    fleet.set("cluster: null").render();
    let key = fleet.read(KEY_FILE);
    let from = Bootstrap::of(URL).write(&fleet);
    fleet.remove(".git").commit();

    fleet.set(json!({"flux": {"from": from, "owner": null, "sync": null}})).render();
    assert_eq!(fleet.read(KEY_FILE), key);
    fleet.tool(BINARY).args(["diff", "--base=HEAD", "--fail-on-delete", "fleet"]).succeeds();
}

#[test]
fn a_version_that_can_reach_no_running_cluster_is_reported() {
    let fleet = Fleet::example(WITHOUT_FROM).in_checkout();
    fleet.put(&format!("{CLUSTER_FOLDER}/shop.yaml"), &workload("shop"));
    assert_eq!(fleet.set("flux: {version: v2.8.7}").render().codes(), ["unmanaged-flux"]);
    assert_eq!(fleet.set("flux: {owner: hub}").render().codes(), [""; 0]);
}

#[test]
fn an_instance_gets_the_default_operator_unless_charts_has_one() {
    let fleet = Fleet::example("{flux: {from: /flux/instance.yaml, varsConfigMap: cluster-vars}}")
        .in_checkout();
    fleet
        .put("flux/instance.yaml", &instance(URL))
        .put(&format!("{CLUSTER_FOLDER}/shop.yaml"), &workload("shop"))
        .render();
    let steps = [
        "namespaces",
        "copy-fleet-git after namespaces",
        "variables after namespaces",
        "flux-operator after namespaces",
    ];
    assert_eq!(fleet.steps()[..4], steps);
    assert_eq!(fleet.steps()[4], "flux after copy-fleet-git, flux-operator, namespaces, variables");
    assert_eq!(fleet.generated("FluxInstance", "flux")["spec"], instance(URL)["spec"]);
    fleet.check().succeeds().assert_says("after 1 build");

    let from = put_release(
        &fleet,
        "flux-operator",
        "flux-system",
        "oci://registry.example.com/charts",
        json!({}),
    );
    let cni = json!({"name": "cni", "repo": "https://charts.example.com", "version": "1.0.0", "namespace": "net", "before": ["flux"]});
    fleet
        .set(json!({"charts": [{"name": "flux-operator", "from": from, "before": ["flux"]}, cni]}))
        .render();
    assert!(
        fleet.steps().contains(&"flux-operator after cni, namespaces".to_owned()),
        "{:?}",
        fleet.steps()
    );
    let release = fleet.generated("HelmRelease", "edge-01-flux-system-flux-operator-once");
    assert_eq!(release["spec"]["chart"]["spec"]["version"], "1.0.0");
}

#[test]
fn check_knows_what_the_folders_do_with_the_operator() {
    let fleet = Fleet::example(WITHOUT_FROM).in_checkout();
    put_release(
        &fleet,
        "flux-operator",
        "flux-system",
        "oci://registry.example.com/charts",
        json!({}),
    );
    fleet.write(
        &format!("{CLUSTER_FOLDER}/kustomization.yaml"),
        "resources: [../../apps/flux-operator]\n",
    );
    fleet.set("flux: {installer: operator}").render();
    fleet.check().fails_with("different selectors");

    fleet.put("flux/instance.yaml", &instance(URL));
    fleet.configure("flux: {from: /flux/instance.yaml}").render();
    fleet.check().succeeds();
    fleet.replace(
        "apps/flux-operator/ks.yaml",
        "targetNamespace: flux-system",
        "targetNamespace: operators",
    );
    fleet.check().fails_with("another release or namespace");
}
