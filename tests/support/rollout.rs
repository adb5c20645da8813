//! Rolls out a change to the cluster `edge`, and shows what runs there.

use serde_json::{Value, json};

use crate::support::driver::{Driver, Report};
use crate::support::fleet::Fleet;
use crate::support::objects::workload;
use crate::support::servers::ApiServer;

pub const FLUX: &str = "flux-system";

/// Changes the config, renders, and lets both sides reconcile without a failure.
/// Returns the objects that were deleted from the cluster.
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

#[track_caller]
pub fn assert_applied_in_order(report: &Report, steps: &[&str]) {
    let applied =
        report.applied.iter().filter_map(|key| key.strip_prefix("hub:flux-system/edge-01-"));
    assert_eq!(applied.filter(|step| steps.contains(step)).collect::<Vec<_>>(), steps);
}
