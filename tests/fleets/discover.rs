//! `spec.discover`.

use serde_json::json;

use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::{package, step};

const DECLARED: &str = "\
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: capi, namespace: east, labels: {tier: edge}}
---
apiVersion: kamaji.clastix.io/v1alpha1
kind: TenantControlPlane
metadata: {name: tenant, namespace: tenants, labels: {tier: edge}}
---
apiVersion: infra.nephio.org/v1alpha1
kind: WorkloadCluster
metadata: {name: workload-cluster}
spec: {clusterName: nephio}
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: nephio}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: database, namespace: east, labels: {tier: edge}}
";

fn declared(spec: &str) -> Repo {
    let repo = package(&AgeKey::generate(), spec);
    repo.write("fleet/declared.yaml", DECLARED);
    repo
}

#[test]
fn each_kind_brings_its_own_namespace_and_kubeconfig() {
    let repo = declared("  discover: {}\n");
    repo.kpt_render("fleet").succeeds();
    for (cluster, namespace, secret, key) in [
        ("capi", "east", "capi-kubeconfig", "value"),
        ("tenant", "tenants", "tenant-admin-kubeconfig", "admin.conf"),
        ("nephio", "default", "nephio-kubeconfig", "value"),
    ] {
        let flux = step(&repo, cluster, "flux");
        assert_eq!(flux["metadata"]["namespace"], namespace);
        assert_eq!(flux["spec"]["kubeConfig"]["secretRef"], json!({"name": secret, "key": key}));
    }
    assert!(!repo.exists("fleet/hub/database.yaml"));
    let rendered = repo.snapshot();
    repo.kpt_render("fleet").succeeds();
    assert_eq!(repo.snapshot().changed_since(&rendered), [""; 0]);
}

#[test]
fn kinds_and_labels_narrow_the_search() {
    for (rules, found) in [
        ("{matchLabels: {tier: edge}}", json!(["hub/capi.yaml", "hub/tenant.yaml"])),
        ("{kinds: [TenantControlPlane]}", json!(["hub/tenant.yaml"])),
    ] {
        let repo = declared(&format!("  discover: {rules}\n"));
        repo.render("fleet").succeeds();
        assert_eq!(repo.document("fleet/kustomization.yaml")["resources"], found);
    }
}

#[test]
fn a_listed_cluster_adds_to_the_discovered_one_of_its_name() {
    let repo = declared(
        "  discover: {}\n  clusters: [{name: tenant, labels: {site: a}}, {name: other}]\n",
    );
    repo.render("fleet").succeeds();
    let metadata = &step(&repo, "tenant", "flux")["metadata"];
    assert_eq!(
        (&metadata["namespace"], &metadata["labels"]),
        (&json!("tenants"), &json!({"site": "a"}))
    );
    assert_eq!(step(&repo, "other", "flux")["metadata"]["namespace"], "flux-system");
}

#[test]
fn two_clusters_of_one_name_are_refused() {
    let repo = declared("  discover: {}\n");
    let twin = "apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {name: capi, namespace: west}\n";
    repo.write("fleet/west.yaml", twin);
    let refused = repo.render("fleet").fails();
    refused.assert_stderr_has(
        "west.yaml: spec.discover: declared.yaml declares another cluster named `capi`",
    );
}

#[test]
fn a_cluster_that_is_no_longer_declared_keeps_its_files() {
    let repo = declared("  discover: {}\n");
    repo.render("fleet").succeeds();
    let before = repo.replace("fleet/declared.yaml", "TenantControlPlane", "Other").snapshot();
    repo.render("fleet")
        .succeeds()
        .assert_stderr_has("files for tenant")
        .assert_stderr_has("state: absent");
    assert_eq!(repo.snapshot().changed_since(&before), [""; 0]);
}
