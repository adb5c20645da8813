//! An upgrade on real API servers: a hub and a cluster that came up from a frozen repository.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::servers::{ApiServer, Servers};
use crate::upgrade::facts::id;
use crate::upgrade::fixture::{Fixture, HUB_KEY, Host};

const URL: &str = "https://git.example.com/acme/fleet.git";
const FLUX: &str = "flux-system";

/// Every object that a Kustomization has applied, of any kind, with its UID and a Secret's values.
fn applied_objects(server: &ApiServer) -> BTreeMap<String, Value> {
    let resources = server.kubectl(&["api-resources", "--verbs=list,delete", "--output=name"]);
    let resources = resources.succeeds().stdout.trim().replace('\n', ",");
    let mut objects = server.admin.list(&resources).unwrap();
    objects.retain(|object| {
        let metadata = &object["metadata"];
        metadata["labels"]["kustomize.toolkit.fluxcd.io/name"].is_string()
            && metadata["deletionTimestamp"].is_null()
    });
    let describe = |object: &Value| {
        let secret_values = if object["kind"] == "Secret" { &object["data"] } else { &Value::Null };
        (id(object), json!([object["metadata"]["uid"], secret_values]))
    };
    objects.iter().map(describe).collect()
}

/// The objects that were deleted or recreated, and the Secrets whose values changed.
fn harmed_since(before: &BTreeMap<String, Value>, server: &ApiServer) -> Vec<String> {
    let now = applied_objects(server);
    before.keys().filter(|id| now.get(*id) != before.get(*id)).cloned().collect()
}

#[test]
fn an_upgrade_prunes_nothing_recreates_nothing_and_keeps_the_keys() {
    let servers = Servers::start();
    let fixture = Fixture::named("format-1/rotated-key");
    let Servers { hub, cluster, .. } = &servers;
    let repo = fixture.check_out(Host::Kpt);
    hub.put_secret(FLUX, "edge-01-kubeconfig", &[("value", &cluster.kubeconfig)]);
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &HUB_KEY.identity)]);
    hub.put_secret(FLUX, "fleet-git", &[("username", "fake-user"), ("password", "fake-password")]);
    hub.put_secret(FLUX, "dns-provider", &[("token", "fake-token")]);
    hub.sync_from(URL, "./fleet");
    let mut driver = Driver::new(&servers).with_git(URL, repo.root());
    let first = driver.reconcile();
    first.assert_ok();
    let on_hub = applied_objects(hub);
    let on_cluster = applied_objects(cluster);
    assert!(
        on_hub.contains_key("Kustomization.kustomize.toolkit.fluxcd.io flux-system/edge-01-sync")
    );
    assert!(on_cluster.contains_key("Deployment.apps flux-system/kustomize-controller"));
    let keys = cluster.secret(FLUX, "fleet-age");
    assert_eq!(keys.len(), 2);

    for host in [Host::Render, Host::Kpt] {
        fixture.render(&repo, host).unwrap();
        let report = driver.let_interval_pass().reconcile();
        assert_eq!(report.assert_ok().deleted, [""; 0], "{host:?}");
        assert!(first.applied.iter().all(|name| report.applied.contains(name)), "{report:#?}");
        assert_eq!(harmed_since(&on_hub, hub), [""; 0], "{host:?}");
        assert_eq!(harmed_since(&on_cluster, cluster), [""; 0], "{host:?}");
        assert_eq!(cluster.secret(FLUX, "fleet-age"), keys, "{host:?}");
    }
    for name in ["old-token", "new-token"] {
        assert_eq!(cluster.secret_text("default", name, "token"), format!("fake-{name}"));
    }

    // The same checks notice an object that is pruned, and one that is recreated.
    repo.remove("fleet/profiles/edge-01/apps/old-token.yaml");
    cluster.kubectl(&["delete", "secret", "new-token", "--namespace=default"]).succeeds();
    assert_eq!(driver.reconcile().assert_ok().deleted, ["cluster:Secret/default/old-token"]);
    assert!(cluster.has("secret", "default", "new-token"));
    assert_eq!(
        harmed_since(&on_cluster, cluster),
        ["Secret default/new-token", "Secret default/old-token"]
    );
}
