//! The sections `kubeconfigs`, `argocd` and `packages` on real API servers.

use serde_json::json;

use crate::support::driver::Report;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{config_map, local_config, namespace};
use crate::support::servers::Servers;
use crate::support::yaml::{self, text};

const HUB: &str = "flux-system";
const PASSWORD: &str = "it's #1: $x ${y}";

#[track_caller]
fn assert_applied_in_order(report: &Report, steps: &[&str]) {
    let applied =
        report.applied.iter().filter_map(|key| key.strip_prefix("hub:flux-system/edge-01-"));
    assert_eq!(applied.filter(|step| steps.contains(step)).collect::<Vec<_>>(), steps);
}

/// The user that a kubeconfig from the hub authenticates as. kubectl reads it unmodified.
fn user_of(servers: &Servers, fleet: &Fleet, secret: &str, key: &str) -> String {
    fleet.write("kubeconfig", servers.hub.secret_text(HUB, secret, key));
    let ask = "--kubeconfig=kubeconfig auth whoami -ojsonpath={.status.userInfo.username}";
    fleet.tool("kubectl").args(ask.split(' ')).succeeds().stdout
}

#[test]
fn kubectl_and_the_hub_reach_the_cluster_with_kubeconfigs_that_we_built() {
    let servers = Servers::start();
    let ca = &servers.cluster.ca;
    let url = &servers.cluster.url;
    let spec = |more: &str| {
        format!(
            "
            kubeconfigs: [{{server: '{url}', {more}]
            packages: {{staged: [{{name: first, path: first}}]}}"
        )
    };
    let fleet = Fleet::new(&spec(&format!(
        "style: capi}}, {{style: konnectivity, server: '{url}', ownerRef: {{uid: 1a-2b}}}}"
    )));
    let agent = ca.issue_client("system:konnectivity-server", &[]);
    fleet
        .put_ca(ca)
        .put_client(&ca.issue_client("first-admin", &["system:masters"]))
        .put_secret(
            "edge-01-konnectivity-certificate",
            json!({"tls.crt": agent.cert, "tls.key": agent.key}),
        )
        .put_subpackage("first", &[namespace("first")])
        .render();
    let mut driver = fleet.connect_without_kubeconfig(&servers);
    assert_applied_in_order(driver.reconcile().assert_ok(), &["kubeconfigs", "first"]);
    assert!(servers.cluster.has("namespace", "", "first"));
    assert_eq!(user_of(&servers, &fleet, "edge-01-kubeconfig", "value"), "first-admin");
    let konnectivity = "edge-01-konnectivity-kubeconfig";
    let user = user_of(&servers, &fleet, konnectivity, "konnectivity-server.conf");
    assert_eq!(user, "system:konnectivity-server");
    assert!(!servers.hub.has("secret", HUB, "edge-01-ca"), "the inputs stay in Git");

    // A new certificate, one entry less, and a style with another Secret type, which is immutable.
    fleet.configure(&spec("style: plain}"));
    fleet.put_client(&ca.issue_client("second-admin", &["system:masters"]));
    fleet.command_with_key().succeeds();
    driver.reconcile().assert_ok();
    assert_eq!(user_of(&servers, &fleet, "edge-01-kubeconfig", "value"), "second-admin");
    assert!(!servers.hub.has("secret", HUB, konnectivity));

    fleet.configure("kubeconfigs: []").render();
    driver.reconcile().assert_ok();
    assert!(!servers.hub.has("secret", HUB, "edge-01-kubeconfig"));
}

#[test]
fn the_argocd_platform_arrives_in_order_and_can_be_suspended() {
    let fleet = Fleet::new(
        "
        cluster: {state: present}
        argocd:
          awsAuth: {nodeRoles: ['arn:aws:iam::111122223333:role/eks/nodes']}
          prometheus: {remoteWrite: {password: {seal: metrics}}}
          values: {rule: '${x} $y', dex: null}
          repositories:
          - {name: charts, type: helm, url: 'https://example.com/$c', auth: {copy: charts}}
          - {name: public, url: 'https://example.com/public.git'}
          certManager: {cloudflareToken: {copy: dns}}",
    );
    fleet.put_secret("metrics", json!({"password": PASSWORD})).render();
    let servers = Servers::start();
    let Servers { hub, cluster, .. } = &servers;
    hub.put_secret(HUB, "charts", &[("username", "robot"), ("password", PASSWORD)]);
    hub.put_secret(HUB, "dns", &[("token", PASSWORD)]);
    // EKS writes this map first.
    let mut by_eks = config_map("kube-system", "aws-auth");
    by_eks["data"] = json!({"mapRoles": "[]"});
    cluster.apply_objects(&[by_eks]);

    let mut driver = fleet.connect(&servers);
    assert_applied_in_order(
        driver.reconcile().assert_ok(),
        &[
            "aws-auth",
            "prometheus-secrets",
            "prometheus",
            "argocd-copy-charts",
            "argocd",
            "cert-manager-copy-dns",
        ],
    );
    let aws_auth = cluster.get("configmap", "kube-system", "aws-auth");
    let roles = yaml::document(text(&aws_auth["data"]["mapRoles"]));
    assert_eq!(roles[0]["rolearn"], "arn:aws:iam::111122223333:role/nodes");
    let remote_write = "prometheus-remote-write-basic-auth";
    for (namespace, name, key, value) in [
        ("kube-prometheus-stack", remote_write, "username", "edge-01"),
        ("kube-prometheus-stack", remote_write, "password", PASSWORD),
        ("argo-cd", "repo-charts", "url", "https://example.com/$c"),
        ("argo-cd", "repo-charts", "password", PASSWORD),
        ("argo-cd", "repo-public", "type", "git"),
        ("cert-manager", "cloudflare-api-token-secret", "api-token", PASSWORD),
    ] {
        assert_eq!(cluster.secret_text(namespace, name, key), value);
    }
    let release = |chart| hub.get("helmrelease", HUB, &format!("edge-01-{chart}"))["spec"].take();
    assert_eq!(release("argo-cd")["values"], json!({"rule": "${x} $y", "dex": null}));
    assert!(!cluster.has("namespace", "", HUB), "the cluster needs no Flux");

    let suspended = || ["argo-cd", "kube-prometheus-stack"].map(|c| release(c)["suspend"] == true);
    for (old, new, expected) in [("present", "suspended", true), ("suspended", "present", false)] {
        fleet.replace(CONFIG, old, new);
        fleet.render();
        driver.reconcile().assert_ok();
        assert_eq!(suspended(), [expected; 2]);
    }

    // Deleting a HelmRelease would uninstall its chart, and deleting aws-auth cut the nodes off.
    fleet.configure("argocd: {prometheus: {enabled: false}}").render();
    driver.reconcile().assert_ok();
    assert!(hub.has("helmrelease", HUB, "edge-01-kube-prometheus-stack"));
    assert!(cluster.has("configmap", "kube-system", "aws-auth"));
}

#[test]
fn a_package_arrives_before_flux_and_another_after_its_namespace() {
    const STAGING: &str = "https://git.example.com/acme/staging.git";
    let fleet = Fleet::new(
        "
        cluster: {key: none}
        flux: {}
        packages:
          staged:
          - {name: agent, path: agent}
          - {name: base, path: base, dependsOn: [cni]}
          - {name: cni, path: edge-01/cni, source: {name: staging}, before: [flux]}",
    );
    let local = local_config(config_map("default", "local"));
    fleet
        .put_subpackage("agent", &[config_map("monitoring", "agent"), local.clone()])
        .put_subpackage("base", &[namespace("monitoring"), config_map("monitoring", "base")])
        .put_subpackage("../staging/edge-01/cni", &[config_map("kube-system", "cni"), local])
        .render();
    let servers = Servers::start();
    servers.hub.apply_objects(&[json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1",
        "kind": "GitRepository",
        "metadata": {"name": "staging", "namespace": HUB},
        "spec": {"interval": "1m", "url": STAGING},
    })]);
    let mut driver = fleet.connect(&servers).with_git(STAGING, &fleet.path("staging"));
    let report = driver.reconcile_hub();
    assert_applied_in_order(report.assert_ok(), &["cni", "flux", "sync"]);
    assert_applied_in_order(&report, &["cni", "base", "agent"]);
    assert!(servers.cluster.has("configmap", "kube-system", "cni"));
    assert!(servers.cluster.has("configmap", "monitoring", "agent"));
    assert!(!servers.cluster.has("configmap", "default", "local"));

    fleet.remove("fleet/base");
    fleet.put_subpackage("base", &[config_map("default", "base")]).render();
    let deleted = driver.reconcile_hub().assert_ok().deleted.clone();
    assert_eq!(deleted, ["cluster:ConfigMap/monitoring/base"], "and never a Namespace");
}
