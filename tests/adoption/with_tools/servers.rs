//! `apply` on a repository's own definitions: a cluster comes up, and a running one is left alone.

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::definitions::{
    Bootstrap, CLUSTER_FOLDER, instance, operator_chart, put_release,
};
use crate::support::fleet::Fleet;
use crate::support::objects::{namespace, workload};
use crate::support::servers::ApiServer;
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PUBLIC, Repository};
use crate::support::tools::BINARY;
use crate::support::yaml;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: NAMEs.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: XNAME, plural: NAMEs}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
";

/// A config that seals nothing, and so has no recipient.
fn package() -> (Fleet, Repository) {
    let fleet = Fleet::new(
        "{delivery: direct, hub: null, fleet: {url: null, auth: {env: {password: GIT_TOKEN}, values: {username: git}}}}",
    );
    fleet.remove("fleet/Kptfile").write(".gitignore", "kubeconfig\n");
    (fleet, Repository::create(PUBLIC))
}

fn apply(fleet: &Fleet, server: &ApiServer) -> Cmd {
    fleet.write("kubeconfig", &server.kubeconfig);
    let command =
        fleet.tool(BINARY).args(["apply", "fleet", "--kubeconfig=kubeconfig", "--no-wait"]);
    FORGE.trusted_by(command).env("GIT_TOKEN", "first-token")
}

fn publish(fleet: &Fleet, repository: &Repository) {
    fleet.commit();
    fleet.render();
    repository.push(fleet);
}

/// Each object of these kinds with its version, except the record of `apply` and this Secret.
fn versions(server: &ApiServer, kinds: &str, secret: &str) -> Vec<String> {
    let kinds = format!(
        "namespaces,crds,configmaps,secrets,deployments,services,serviceaccounts,clusterrolebindings,{kinds}"
    );
    let mut objects = server.admin.list(&kinds).unwrap();
    objects.retain(|each| {
        ![secret, "bootstrap-cluster"].contains(&yaml::text(&each["metadata"]["name"]))
    });
    objects
        .iter()
        .map(|each| {
            format!(
                "{} {} {}",
                each["kind"], each["metadata"]["name"], each["metadata"]["resourceVersion"]
            )
        })
        .collect()
}

fn release_data(server: &ApiServer, namespace: &str, name: &str) -> (Value, Value) {
    let data = server.get("configmap", namespace, name)["data"].take();
    (data["version"].clone(), yaml::document(yaml::text(&data["values"])))
}

#[test]
fn a_cluster_comes_up_from_what_flux_bootstrap_wrote_and_gets_its_chart_once() {
    let servers = Servers::start();
    let cluster = &servers.cluster;
    let (fleet, repository) = package();
    let from = Bootstrap {
        url: &repository.url,
        namespace: "gitops",
        branch: "main",
        secret: "git-login",
    }
    .write(&fleet);
    let cni =
        put_release(&fleet, "cni", "net", &FORGE.push_public_chart("cni"), json!({"mtu": 1400}));
    let entry = json!({"name": "cni", "from": cni, "before": ["flux"], "namespaceLabels": {"pod-security.kubernetes.io/enforce": "privileged"}});
    publish(fleet.set(json!({"flux": {"from": from}, "charts": [entry]})), &repository);

    let error = apply(&fleet, cluster).env("GIT_TOKEN", "").fails().only_error();
    assert_eq!((&*error.code, &*error.field), ("missing-variable", "spec.fleet.auth.env"));
    assert!(
        !cluster.has("namespace", "", "net")
            && !cluster.has("configmap", "kube-system", "bootstrap-cluster")
    );

    apply(&fleet, cluster).succeeds();
    assert!(
        cluster.has("deployment", "gitops", "kustomize-controller")
            && !cluster.has("namespace", "", "flux-system")
    );
    assert_eq!(
        cluster.get("kustomization", "gitops", "gitops")["spec"]["path"],
        "./clusters/edge-01"
    );
    assert_eq!(cluster.secret_text("gitops", "git-login", "password"), "first-token");
    assert_eq!(cluster.secret_text("gitops", "git-login", "username"), "git");
    assert_eq!(
        cluster.get("namespace", "", "net")["metadata"]["labels"]["pod-security.kubernetes.io/enforce"],
        "privileged"
    );
    assert_eq!(release_data(cluster, "net", "cni"), (json!("1.0.0"), json!({"mtu": 1400})));
    assert_eq!(fleet.snapshot().files_containing("first-token"), [""; 0]);

    FORGE.push_chart("oci", PUBLIC, "cni", "1.1.0");
    repository.push(fleet.replace("apps/cni/app/release.yaml", "1.0.0", "1.1.0"));
    let before = versions(cluster, "kustomizations,gitrepositories", "git-login");
    apply(&fleet, cluster).env("GIT_TOKEN", "second-token").succeeds().assert_says("left alone");
    assert_eq!(versions(cluster, "kustomizations,gitrepositories", "git-login"), before);
    assert_eq!(cluster.secret_text("gitops", "git-login", "password"), "second-token");
}

#[test]
fn a_cluster_of_flux_bootstrap_is_taken_over_with_no_object_changed() {
    let servers = Servers::start();
    let cluster = &servers.cluster;
    let (fleet, repository) = package();
    let from = Bootstrap::of(&repository.url).write(&fleet);
    let cni = put_release(&fleet, "cni", "net", &FORGE.push_public_chart("cni"), json!({}));
    publish(fleet.set(json!({"flux": {"from": from}, "charts": [{"name": "cni", "from": cni, "before": ["flux"]}]})), &repository);

    // The cluster is behind its repository, as it is whenever Flux has not caught up.
    cluster.apply(
        &fleet
            .read("clusters/edge-01/flux-system/gotk-components.yaml")
            .replace("v2.8.8", "v2.8.7"),
    );
    cluster.apply(&fleet.read("clusters/edge-01/flux-system/gotk-sync.yaml"));
    let mut release = fleet.documents("apps/cni/app/release.yaml").remove(1);
    release["metadata"]["namespace"] = "net".into();
    cluster.apply_objects(&[namespace("net"), release]);
    cluster.put_secret("flux-system", "flux-system", &[("password", "old"), ("username", "git")]);

    let kinds = "kustomizations,gitrepositories,helmreleases";
    let before = versions(cluster, kinds, "flux-system");
    apply(&fleet, cluster).succeeds().assert_says("belongs to HelmRelease net/cni");
    assert_eq!(versions(cluster, kinds, "flux-system"), before);
    assert_eq!(cluster.secret_text("flux-system", "flux-system", "password"), "first-token");
}

#[test]
fn a_cluster_comes_up_from_an_instance_and_is_then_taken_over_unchanged() {
    let servers = Servers::start();
    let cluster = &servers.cluster;
    let (fleet, repository) = package();
    let operator = put_release(
        &fleet,
        "flux-operator",
        "flux-system",
        &operator_chart(),
        json!({"logLevel": "debug"}),
    );
    let files = [
        ("crds/a.yaml", CRD.replace("NAME", "route")),
        ("templates/b.yaml", CRD.replace("NAME", "gate")),
    ];
    let files = files.each_ref().map(|(file, text)| (*file, text.as_str()));
    let gateway = put_release(
        &fleet,
        "gateway",
        "network",
        &FORGE.push_chart_with("oci", PUBLIC, "gateway", "1.0.0", &files),
        json!({}),
    );
    fleet
        .put("flux/instance.yaml", &instance(&repository.url))
        .put(&format!("{CLUSTER_FOLDER}/shop.yaml"), &workload("shop"));
    let charts = json!([{"name": "gateway", "from": gateway, "only": "crds", "before": ["flux"]}, {"name": "flux-operator", "from": operator}]);
    publish(fleet.set(json!({"flux": {"from": "/flux"}, "charts": charts})), &repository);

    apply(&fleet, cluster).succeeds();
    assert_eq!(
        cluster.get("fluxinstance", "flux-system", "flux")["spec"],
        instance(&repository.url)["spec"]
    );
    assert_eq!(
        release_data(cluster, "flux-system", "flux-operator").1,
        json!({"logLevel": "debug"})
    );
    assert_eq!(cluster.secret_text("flux-system", "git-login", "password"), "first-token");
    assert!(
        cluster.has("crd", "", "routes.example.com") && cluster.has("crd", "", "gates.example.com")
    );
    assert!(!cluster.has("namespace", "", "network"));

    // Now it is a cluster that `apply` has never seen, whose operator is in no release.
    cluster
        .kubectl(&["delete", "--namespace=kube-system", "configmap/bootstrap-cluster"])
        .succeeds();
    cluster
        .kubectl(&["delete", "--namespace=flux-system", "secrets", "--selector=owner=helm"])
        .succeeds();
    repository.push(fleet.replace("flux/instance.yaml", "2.8.x", "2.9.x"));
    let before = versions(cluster, "fluxinstances", "git-login");
    apply(&fleet, cluster).succeeds().assert_says("the cluster has FluxInstance flux-system/flux");
    assert_eq!(versions(cluster, "fluxinstances", "git-login"), before);
}

#[test]
fn a_chart_comes_from_a_repository_with_a_private_ca_and_follows_a_variable() {
    let servers = Servers::start();
    let cluster = &servers.cluster;
    let entry = json!({
        "name": "db", "repo": FORGE.push_chart("https", PUBLIC, "db", "1.0.0"), "version": "1.0.0", "namespace": "db",
        "caBundle": FORGE.ca, "valuesFrom": [{"env": "DB_PIN", "targetPath": "auth.pin"}],
    });
    let fleet =
        Fleet::new(json!({"delivery": "direct", "flux": false, "charts": [entry]})).rendered();
    let apply =
        |pin| apply(&fleet, cluster).env_remove("SSL_CERT_FILE").env("DB_PIN", pin).succeeds();
    let revisions = || {
        cluster
            .admin
            .list("secrets")
            .unwrap()
            .iter()
            .filter(|each| each["type"] == "helm.sh/release.v1")
            .count()
    };
    for (pin, wanted) in [("007, a", 1), ("007, a", 1), ("0008", 2)] {
        apply(pin);
        assert_eq!(release_data(cluster, "db", "db").1, json!({"auth": {"pin": pin}}));
        assert_eq!(revisions(), wanted);
    }
}
