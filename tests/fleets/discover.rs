//! `spec.discover`.

use serde_json::{Value, json};

use crate::fleets::package;
use crate::support::fleet::Fleet;
use crate::support::objects::{object, secret};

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

fn declared(spec: &str) -> Fleet {
    let fleet = package(spec);
    fleet.set("hub: {resources: []}").write("fleet/declared.yaml", DECLARED);
    fleet
}

#[test]
fn kinds_and_labels_narrow_the_search() {
    for (rules, found) in [
        ("{matchLabels: {tier: edge}}", json!(["hub/capi.yaml", "hub/tenant.yaml"])),
        ("{kinds: [TenantControlPlane]}", json!(["hub/tenant.yaml"])),
    ] {
        let fleet = declared(&format!("  discover: {rules}\n"));
        fleet.render();
        assert_eq!(fleet.document("fleet/kustomization.yaml")["resources"], found);
    }
}

#[test]
fn a_listed_cluster_adds_to_the_discovered_one_of_its_name() {
    let fleet = declared(
        "  discover: {}\n  clusters: [{name: tenant, labels: {site: a}}, {name: other}]\n",
    );
    fleet.render();
    let metadata = &fleet.step_object("tenant", "flux")["metadata"];
    assert_eq!(
        (&metadata["namespace"], &metadata["labels"]),
        (&json!("tenants"), &json!({"site": "a"}))
    );
    assert_eq!(fleet.step_object("other", "flux")["metadata"]["namespace"], "flux-system");
}

#[test]
fn a_cluster_that_is_no_longer_declared_keeps_its_files() {
    let fleet = declared("  discover: {}\n");
    fleet.render();
    let before = fleet.replace("fleet/declared.yaml", "TenantControlPlane", "Other").snapshot();
    fleet.render().assert_stderr_has("files for tenant").assert_stderr_has("state: absent");
    assert_eq!(fleet.snapshot().changed_since(&before), [""; 0]);
}

#[test]
fn a_blueprints_cluster_leaves_no_placeholder_for_the_next() {
    let fleet =
        package("  discover: {}\n  vars: {every: 7m}\n  flux: {interval: '{vars.every}'}\n");
    let cluster = |name| {
        format!("apiVersion: cluster.x-k8s.io/v1beta1\nkind: Cluster\nmetadata: {{name: {name}}}\n")
    };
    fleet
        .set("hub: {resources: []}")
        .write("fleet/declared.yaml", ["example", "prod"].map(cluster).join("---\n"))
        .render();
    assert!(fleet.read("fleet/hub/prod.yaml").contains("interval: 7m"));
    assert_eq!(fleet.snapshot().files_containing("{vars."), ["fleet/bootstrap.yaml"]);
}

#[test]
fn clusters_are_discovered_in_a_list_and_a_secret_in_one_is_named() {
    let list = |item: Value| json!({"apiVersion": "v1", "kind": "List", "metadata": {"resourceVersion": ""}, "items": [item]});
    let fleet = Fleet::new("{discover: {}, hub: {resources: []}}");
    fleet
        .put("fleet/all.yaml", &list(object("cluster.x-k8s.io/v1beta1", "Cluster", "sites", "a")))
        .render();
    assert_eq!(fleet.step_object("a", "sync")["metadata"]["namespace"], "sites");

    fleet
        .set("secrets: [{name: db, namespace: shop, from: {seal: db}}]")
        .put("fleet/got.yaml", &list(secret("", "db", json!({"a": "b"}))));
    fleet.assert_refused(&[("from.seal", "inside a List, in got.yaml")]);
}

mod with_tools {
    use super::*;

    #[test]
    fn each_kind_sets_its_own_namespace_and_kubeconfig() {
        let fleet = declared("  discover: {}\n");
        fleet.kpt_render("fleet").succeeds();
        for (cluster, namespace, secret, key) in [
            ("capi", "east", "capi-kubeconfig", "value"),
            ("tenant", "tenants", "tenant-admin-kubeconfig", "admin.conf"),
            ("nephio", "default", "nephio-kubeconfig", "value"),
        ] {
            let flux = fleet.step_object(cluster, "flux");
            assert_eq!(flux["metadata"]["namespace"], namespace);
            assert_eq!(
                flux["spec"]["kubeConfig"]["secretRef"],
                json!({"name": secret, "key": key})
            );
        }
        assert!(!fleet.exists("fleet/hub/database.yaml"));
        let rendered = fleet.snapshot();
        fleet.kpt_render("fleet").succeeds();
        assert_eq!(fleet.snapshot().changed_since(&rendered), [""; 0]);
    }
}
