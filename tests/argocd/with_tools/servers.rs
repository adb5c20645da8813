//! The `argocd` section on real API servers.

use serde_json::json;

use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::config_map;
use crate::support::rollout::{FLUX, assert_applied_in_order};
use crate::support::servers::Servers;
use crate::support::yaml::{self, text};

const PASSWORD: &str = "it's #1: $x ${y}";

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
    hub.put_secret(FLUX, "charts", &[("username", "robot"), ("password", PASSWORD)]);
    hub.put_secret(FLUX, "dns", &[("token", PASSWORD)]);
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
    let release = |chart| hub.get("helmrelease", FLUX, &format!("edge-01-{chart}"))["spec"].take();
    assert_eq!(release("argo-cd")["values"], json!({"rule": "${x} $y", "dex": null}));
    assert!(!cluster.has("namespace", "", FLUX), "the cluster needs no Flux");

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
    assert!(hub.has("helmrelease", FLUX, "edge-01-kube-prometheus-stack"));
    assert!(cluster.has("configmap", "kube-system", "aws-auth"));
}
