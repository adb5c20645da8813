//! The `charts` section, and what keeps a release from being uninstalled.

use serde_json::{Value, json};

use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{dependencies, login};

const RELEASE: &str = "edge-01-kube-system-cilium";

fn cilium(fields: &str) -> String {
    let mut chart = json!({"name": "cilium", "repo": "oci://quay.io/cilium/charts", "version": "1.20.1", "namespace": "kube-system"});
    crate::support::objects::merge(
        &mut chart,
        crate::support::yaml::document(&format!("{{{fields}}}")),
    );
    json!({"charts": [chart]}).to_string()
}

#[test]
fn a_cni_comes_before_flux_and_does_not_wait_for_its_cluster_to_be_available() {
    let fleet = Fleet::new(&cilium("before: [flux], wait: false, timeout: 3m"));
    fleet.set("cluster: {dependsOn: [provisioner]}").render();
    assert_eq!(dependencies(&fleet.step("namespaces")), [""; 0]);
    assert_eq!(dependencies(&fleet.step("cilium")), ["edge-01-namespaces"]);
    assert_eq!(dependencies(&fleet.step("flux")), ["provisioner", "edge-01-cilium"]);
    let release = fleet.generated("HelmRelease", RELEASE);
    let spec = &release["spec"];
    assert_eq!(
        [&spec["releaseName"], &spec["storageNamespace"], &spec["timeout"]],
        ["cilium", "kube-system", "3m"]
    );
    assert_eq!(spec["install"]["strategy"]["name"], "RetryOnFailure");
    assert_eq!(spec["upgrade"]["disableWait"], true);
    assert_eq!(release["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"], "disabled");
}

#[test]
fn a_private_repository_gets_its_credentials_on_the_hub() {
    for auth in ["copy: registry", "seal: git"] {
        let fleet = Fleet::new(&cilium(&format!("auth: {{{auth}}}")));
        if auth.starts_with("seal") {
            fleet.put("fleet/git.yaml", &login());
        }
        fleet.set("hub: {resources: []}").render();
        assert_eq!(
            fleet.generated("HelmRepository", RELEASE)["spec"]["secretRef"]["name"],
            "edge-01-cilium-auth"
        );
        fleet.generated("Secret", "edge-01-cilium-auth");
        assert!(fleet.step("cilium-auth")["kubeConfig"].is_null());
        assert_eq!(
            dependencies(&fleet.step("cilium")),
            ["edge-01-cilium-auth", "edge-01-namespaces"]
        );
    }
}

#[test]
fn no_rename_changes_the_release_that_a_helmrelease_stands_for() {
    for delivery in ["delivery: folders", "delivery: inline"] {
        let changed = |fields: &str| {
            let fleet = Fleet::new(&cilium(""));
            fleet.set(delivery).render();
            fleet.set(&cilium(fields)).command().run()
        };
        for fields in ["namespace: cilium", "releaseName: cni", "name: cni, chart: cilium"] {
            changed(fields).assert_says(&format!("{RELEASE} is suspended"));
        }
        assert_eq!(changed("name: cni, chart: cilium, releaseName: cilium").stderr, "");
        for fields in ["chart: other", "name: cni, chart: other, releaseName: cilium"] {
            changed(fields).only_error().assert_remedy_has("releaseName");
        }
    }
}

#[test]
fn a_chart_retries_without_uninstalling_and_a_renamed_cluster_has_one_active_helmrelease() {
    let fleet = Fleet::new("argocd: {}").rendered();
    let release = fleet.generated("HelmRelease", "edge-01-argo-cd");
    for action in ["install", "upgrade"] {
        assert_eq!(
            release["spec"][action]["strategy"],
            json!({"name": "RetryOnFailure", "retryInterval": "1m"})
        );
    }
    assert_eq!(release["spec"]["install"]["remediation"], json!({"retries": -1}));
    assert_eq!(release["spec"]["upgrade"]["remediation"], Value::Null);

    let renamed = |state: &str| json!({"clusters": [{"name": "edge-01", "state": state}, {"name": "b", "kubeconfigSecret": {"name": "edge-01-kubeconfig"}}]});
    fleet.set(renamed("present")).refusal().assert_stderr_has("the same Helm release");
    fleet.set(renamed("absent")).render();
    let suspended = |name: &str| fleet.generated("HelmRelease", name)["spec"]["suspend"] == true;
    assert!(suspended("edge-01-argo-cd") && !suspended("b-argo-cd"));
}

#[test]
fn a_chart_may_have_the_name_of_the_namespace_step() {
    let chart = "repo: 'oci://example.com/a', version: 1.0.0, namespace: a";
    let fleet =
        Fleet::new(&format!("secrets: [{{name: pull, namespace: flux-system, from: {{copy: pull}}}}]\ncharts: [{{name: namespaces, {chart}}}]")).rendered();
    fleet.assert_up_to_date();

    let osm = Fleet::example(&format!(
        "flux: {{osm: {{}}}}\ncharts: [{{name: ns, dependsOn: [flux], {chart}}}]"
    ));
    let steps = osm.explain(CONFIG).succeeds().stdout;
    assert!(steps.contains("create-ns"), "{steps}");
}
