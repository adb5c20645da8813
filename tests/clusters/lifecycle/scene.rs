//! A hub that syncs a fleet, and the cluster `edge`.

use serde_json::{Value, json};

use super::fleet::{Fleet, URL, workload};
use crate::support::driver::Driver;
use crate::support::servers::{ApiServer, Servers};

pub const FLUX: &str = "flux-system";

/// Gives the hub what the summary of a render asks for.
pub fn connect<'a>(servers: &'a Servers, fleet: &Fleet) -> Driver<'a> {
    servers.hub.put_secret(FLUX, "edge-kubeconfig", &[("value", &servers.cluster.kubeconfig)]);
    servers.hub.put_secret(FLUX, "sops-age", &[("age.agekey", &fleet.hub_key.identity)]);
    servers.hub.sync_from(URL, "./");
    Driver::new(servers).with_git(URL, fleet.repo.root())
}

/// Changes the config, renders, and lets both sides reconcile without a failure.
/// Gives what was deleted from the cluster.
#[track_caller]
pub fn roll_out(driver: &mut Driver<'_>, fleet: &Fleet, change: Value) -> Vec<String> {
    fleet.set(change).render_with(&fleet.hub_key);
    let report = driver.reconcile();
    report.assert_ok();
    report.deleted.into_iter().filter(|object| object.starts_with("cluster:")).collect()
}

pub fn put_workload(fleet: &Fleet, folder: &str, name: &str) {
    fleet.put(&format!("{folder}/{name}.yaml"), &workload(name));
}

pub fn runs(cluster: &ApiServer, workload: &str) -> bool {
    cluster.has("configmap", "default", workload)
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// The resource version of Flux's objects and of all workloads, which any write would change.
pub fn versions(cluster: &ApiServer) -> Vec<String> {
    let resources = "namespaces,crds,deployments,services,serviceaccounts,networkpolicies,\
        clusterrolebindings,secrets,configmaps,gitrepositories,kustomizations";
    let describe = |object: &Value| {
        let metadata = &object["metadata"];
        let place = [&object["kind"], &metadata["namespace"], &metadata["name"]];
        json!([place, metadata["resourceVersion"]]).to_string()
    };
    let mut objects = cluster.admin.list(resources).unwrap();
    // The API server writes there by itself.
    objects.retain(|object| object["metadata"]["namespace"] != "kube-system");
    assert!(!objects.is_empty());
    objects.iter().map(describe).collect()
}
