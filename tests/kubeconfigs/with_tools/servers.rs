//! The kubeconfigs that a render builds, on real API servers.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::namespace;
use crate::support::rollout::{FLUX, assert_applied_in_order};
use crate::support::servers::Servers;

/// The user that a kubeconfig from the hub authenticates as. kubectl reads it unmodified.
fn user_of(servers: &Servers, fleet: &Fleet, secret: &str, key: &str) -> String {
    fleet.write("kubeconfig", servers.hub.secret_text(FLUX, secret, key));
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
    assert!(!servers.hub.has("secret", FLUX, "edge-01-ca"), "the inputs stay in Git");

    // A new certificate, one entry less, and a style with another Secret type, which is immutable.
    fleet.configure(&spec("style: plain}"));
    fleet.put_client(&ca.issue_client("second-admin", &["system:masters"]));
    fleet.command_with_key().succeeds();
    driver.reconcile().assert_ok();
    assert_eq!(user_of(&servers, &fleet, "edge-01-kubeconfig", "value"), "second-admin");
    assert!(!servers.hub.has("secret", FLUX, konnectivity));

    fleet.configure("kubeconfigs: []").render();
    driver.reconcile().assert_ok();
    assert!(!servers.hub.has("secret", FLUX, "edge-01-kubeconfig"));
}
