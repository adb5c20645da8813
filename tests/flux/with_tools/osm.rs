//! OSM's layout on real API servers, with a hub that is set up as OSM's installer leaves it.

use serde_json::{Value, json};

use crate::flux::with_tools::platforms::assert_fits_openshift;
use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, URL};
use crate::support::objects::{namespace, password, secret};
use crate::support::repo::Repo;
use crate::support::rollout::{FLUX, put_workload, roll_out, runs};
use crate::support::servers::Servers;

const MANAGED: &str = "managed-resources";
const MANAGEMENT: &str = "osm_admin/managed-resources/_management";
const LOGINS: [&str; 3] = ["flux-system", "fleet-repo", "sw-catalogs"];

fn kustomization(namespace: &str, name: &str, path: &str) -> Value {
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "interval": "5m", "prune": true, "path": path,
            "sourceRef": {"kind": "GitRepository", "name": FLUX, "namespace": FLUX},
        },
    })
}

/// The hub syncs its own folder, and from there the management cluster's resources.
/// Each login's password is `password` with the Secret's name in front.
fn connect<'a>(servers: &'a Servers, fleet: &Fleet, cluster: &str, password: &str) -> Driver<'a> {
    let hub = &servers.hub;
    hub.apply_objects(&[namespace(MANAGED)]);
    hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);
    let kubeconfig = [("kubeconfig", servers.cluster.kubeconfig.as_str())];
    hub.put_secret(MANAGED, &format!("kubeconfig-{cluster}"), &kubeconfig);
    for name in LOGINS {
        hub.put_secret(
            MANAGED,
            name,
            &[("username", "osm"), ("password", &format!("{name}{password}"))],
        );
    }
    let mut resources = kustomization(FLUX, MANAGED, MANAGEMENT);
    resources["spec"]["decryption"] =
        json!({"provider": "sops", "secretRef": {"name": "sops-age"}});
    fleet.put("clusters/_management/managed-resources.yaml", &resources);
    put_workload(fleet, MANAGEMENT, "marker");
    hub.sync_from(URL, "./clusters/_management");
    Driver::new(servers).with_git(URL, fleet.root())
}

#[test]
fn an_osm_cluster_is_bootstrapped_once_provisioned_and_keeps_running_without_its_files() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({"flux": {"osm": {}}})).rendered();
    let cluster = &servers.cluster;
    let password = password();
    let mut driver = connect(&servers, &fleet, "edge", &password);
    let token = secret("default", "token", json!({"token": password}));
    fleet.put_sealed("osm_admin/app-profiles/edge/token.yaml", "edge", &token);
    driver
        .reconcile()
        .assert_failed("hub:managed-resources/edge-bstrp-ns", "managed-resources/edge");
    assert!(!cluster.has("namespace", "", FLUX));

    put_workload(&fleet, "machines", "machines");
    fleet.put(
        &format!("{MANAGEMENT}/edge/machines.yaml"),
        &kustomization(MANAGED, "edge", "machines"),
    );
    let report = driver.reconcile();
    let last_on_hub = report.assert_ok().applied.iter().rfind(|name| name.starts_with("hub:"));
    assert_eq!(last_on_hub.unwrap(), "hub:managed-resources/edge-bstrp-fluxctrl");
    for namespace in [FLUX, MANAGED] {
        for name in LOGINS {
            assert_eq!(
                cluster.secret_text(namespace, name, "password"),
                format!("{name}{password}")
            );
        }
    }
    assert_eq!(cluster.secret_text("default", "token", "token"), password);

    cluster.kubectl(&["delete", "secret", "token", "--namespace=default"]).succeeds();
    roll_out(driver.let_interval_pass(), &fleet, json!({"cluster": {"keyGeneration": 2}}));
    let keys = fleet.cluster_keys(&format!("{MANAGEMENT}/edge/sops-age-edge.yaml"));
    let arrived = cluster.secret(FLUX, "sops-age");
    assert_eq!(arrived.len(), 2);
    assert!(keys.iter().all(|key| arrived.values().any(|value| value == key.identity.as_bytes())));
    assert_eq!(cluster.secret_text("default", "token", "token"), password);

    fleet.set(json!({"cluster": {"state": "absent"}})).render();
    let deleted = driver.reconcile().deleted;
    assert!(deleted.iter().all(|object| object.starts_with("hub:")), "{deleted:#?}");
    assert!(!servers.hub.has("kustomization", MANAGED, "edge-bstrp-ns"));
    assert!(cluster.has("namespace", "", MANAGED) && cluster.has("secret", "default", "token"));
}

#[test]
fn an_imported_openshift_cluster_with_a_long_name_runs_a_profile_from_the_catalogs() {
    let name = "an-imported-cluster-with-a-name-of-forty-five";
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let catalogs = Repo::empty();
    let mut driver = connect(&servers, &fleet, name, &password())
        .with_git("https://git.example.com/acme/sw-catalogs-osm.git", catalogs.root());
    catalogs.write("apps/tools/namespace.yaml", namespace("tools").to_string());
    put_workload(&fleet, &format!("osm_admin/infra-config-profiles/{name}"), "settings");

    let config = json!({"cluster": {"name": name, "platform": "openshift"}, "flux": {
        "osm": {"imported": true, "secretNamespace": "logins"},
        "profiles": {"apps": [{"name": "tools", "path": "apps/tools", "source": "sw-catalogs"}]},
    }});
    roll_out(&mut driver, &fleet, config);
    assert!(servers.hub.has("kustomization", MANAGED, &format!("{name}-bstrp-fluxctrl")));
    let cluster = &servers.cluster;
    assert!(runs(cluster, "settings") && cluster.has("namespace", "", "tools"));
    assert!(cluster.has("secret", "logins", "sw-catalogs"));
    assert_fits_openshift(cluster);
}
