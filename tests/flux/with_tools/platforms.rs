//! OpenShift, the three owners of Flux, and a hub that is locked down.

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::fleet::{Fleet, URL};
use crate::support::flux_manifests::bootstrap_sync;
use crate::support::objects::{namespace, password, workload};
use crate::support::repo::Repo;
use crate::support::rollout::{FLUX, put_workload, roll_out, runs, versions};
use crate::support::servers::{ApiServer, Servers};
use crate::support::tools::tool;
use crate::support::yaml;

/// Also checks that the patches took away nothing else.
#[track_caller]
pub fn assert_fits_openshift(cluster: &ApiServer) {
    let controllers = cluster.admin.list("deployments").unwrap();
    assert!(controllers.len() >= 4);
    for controller in controllers {
        let pod = &controller["spec"]["template"]["spec"];
        let container = &pod["containers"][0]["securityContext"];
        assert_eq!(pod["securityContext"]["fsGroup"], Value::Null);
        assert_eq!([&container["seccompProfile"], &container["runAsUser"]], [&Value::Null; 2]);
        assert_eq!(container["allowPrivilegeEscalation"], false);
    }
    let labels = cluster.get("namespace", "", FLUX)["metadata"]["labels"].to_string();
    assert!(!labels.contains("pod-security"), "{labels}");
}

fn flux_version(cluster: &ApiServer) -> Value {
    let mut controller = cluster.get("deployment", FLUX, "source-controller");
    controller["metadata"]["labels"]["app.kubernetes.io/version"].take()
}

#[test]
fn flux_stays_patched_for_openshift_and_running_whoever_owns_it() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    let first = json!({"cluster": {"platform": "openshift"}, "flux": {"owner": "cluster", "version": "v2.8.0"}});
    fleet.set(first).render();
    driver.reconcile_hub().assert_ok();
    assert_fits_openshift(cluster);

    // The hub has the new version first, and must leave the upgrade to the cluster.
    fleet.set(json!({"flux": {"version": "v2.8.1"}})).render();
    driver.reconcile_hub().assert_ok();
    assert_eq!(flux_version(cluster), "v2.8.0");
    driver.reconcile_cluster().assert_ok();
    assert_eq!(flux_version(cluster), "v2.8.1");
    assert_fits_openshift(cluster);

    fleet.set(json!({"flux": {"owner": "hub", "version": "v2.8.2"}})).render();
    driver.reconcile().assert_ok();
    assert_eq!(flux_version(cluster), "v2.8.2");
    assert_fits_openshift(cluster);

    let before = versions(cluster);
    roll_out(&mut driver, &fleet, json!({"flux": {"owner": "none"}}));
    assert_eq!(versions(cluster), before);
}

#[test]
fn a_cluster_that_starts_with_flux_bootstraps_objects_keeps_them_all_unchanged() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let cluster = &servers.cluster;
    let components = tool("flux").args(["install", "--export"]).succeeds().stdout;
    let sync = bootstrap_sync("./earlier");
    fleet.write("earlier/flux-system/gotk-components.yaml", &components);
    fleet.write("earlier/flux-system/gotk-sync.yaml", &sync);
    put_workload(&fleet, "earlier", "earlier");
    cluster.apply(&(components + &sync));
    for name in ["flux-system", "sops-age"] {
        cluster.put_secret(FLUX, name, &[("password", &password())]);
    }
    let mut driver = fleet.connect(&servers);
    driver.reconcile_cluster().assert_ok();
    assert!(runs(cluster, "earlier"));
    let before = versions(cluster);

    servers.hub.put_secret(FLUX, "fleet-git", &[("username", "git"), ("password", &password())]);
    put_workload(&fleet, "profiles/edge/apps", "later");
    let joined = json!({"flux": {"owner": "none"}, "fleet": {"auth": {"copy": "fleet-git"}}});
    roll_out(driver.let_interval_pass(), &fleet, joined);
    assert!(runs(cluster, "later"));
    let after = versions(cluster);
    let changed: Vec<_> = before.iter().filter(|object| !after.contains(object)).collect();
    assert_eq!(changed, [""; 0]);

    // The documented way to move a workload over: same object, new folder, old root suspended.
    let suspend = ["patch", "kustomization", FLUX, "-n", FLUX, "--type=merge"];
    cluster.kubectl(&suspend).arg(r#"--patch={"spec":{"suspend":true}}"#).succeeds();
    fleet.remove("earlier");
    put_workload(&fleet, "profiles/edge/apps", "earlier");
    let _ = driver.reconcile();
    cluster.kubectl(&["delete", "kustomization,gitrepository", FLUX, "-n", FLUX]).succeeds();
    let deleted = roll_out(&mut driver, &fleet, json!({"flux": {"owner": "hub"}}));
    assert_eq!(deleted, [""; 0]);
    assert!(runs(cluster, "earlier"));
}

#[test]
fn a_locked_down_hub_works_once_the_cluster_grants_what_explain_prints() {
    let servers = Servers::start();
    let hub = &servers.hub;
    let cluster = &servers.cluster;
    let fleet = Fleet::at_root(json!({
        "hub": {"serviceAccountName": "bootstrapper", "decryptionSecret": "none"},
        "cluster": {"namespace": "tenant", "kubeconfigConfigMap": {"name": "edge-identity"}},
    }))
    .rendered();
    put_workload(&fleet, "profiles/edge/apps", "app");
    let mut identity = workload("edge-identity");
    identity["metadata"]["namespace"] = "tenant".into();
    hub.apply(&yaml::stream(&[namespace("tenant"), identity]));
    hub.sync_from(URL, "./");
    let mut driver = Driver::new(&servers)
        .with_git(URL, fleet.root())
        .with_workload_identity("edge-identity", &cluster.kubeconfig)
        .with_controller_key(&fleet.hub_key);
    driver
        .reconcile()
        .assert_failed("hub:tenant/edge-flux", "system:serviceaccount:tenant:bootstrapper");

    let explanation =
        fleet.bash(&fleet.hub_key, "bootstrap-cluster explain bootstrap.yaml").succeeds().stdout;
    let grant =
        explanation.lines().find(|line| line.contains("create clusterrolebinding")).unwrap();
    let home = Repo::empty();
    home.write(".kube/edge.kubeconfig", &cluster.kubeconfig);
    fleet.bash(&fleet.hub_key, grant).env("HOME", home.root()).succeeds();
    driver.reconcile().assert_ok();
    assert!(runs(cluster, "app"));
}
