//! Cluster API's objects, where and under the names that a repository has them.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::object;

/// One base below `folder`, and an overlay for each of two regions.
fn with_regions(folder: &str) -> Fleet {
    let fleet = Fleet::new("{}").in_checkout();
    fleet.put(
        &format!("{folder}/base/cluster.yaml"),
        &object("cluster.x-k8s.io/v1beta1", "Cluster", "", "workload"),
    );
    fleet.write(&format!("{folder}/base/kustomization.yaml"), "resources: [cluster.yaml]\n");
    for region in ["north", "west"] {
        let overlay = json!({
        "apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization",
        "resources": ["../../base"], "namePrefix": format!("{region}-"), "namespace": region, "commonLabels": {"region": region},
        });
        fleet.put(&format!("{folder}/regions/{region}/kustomization.yaml"), &overlay);
    }
    fleet
}

#[test]
fn clusters_outside_the_package_get_the_names_and_namespaces_of_kustomize() {
    let fleet = with_regions("management");
    fleet.set("discover: {paths: [/management/regions]}").render();
    for region in ["north", "west"] {
        let step = fleet.step_object(&format!("{region}-workload"), "flux");
        assert_eq!(step["metadata"]["namespace"], region);
        assert_eq!(
            step["spec"]["kubeConfig"]["secretRef"]["name"],
            format!("{region}-workload-kubeconfig")
        );
    }
    let explained = fleet.explain("fleet").succeeds().stdout;
    assert!(
        explained.contains("is provisioned") && !explained.contains("kubeconfig --from-file"),
        "{explained}"
    );
}

#[test]
fn so_do_those_inside_it() {
    let fleet = with_regions("fleet/capi");
    fleet.write("fleet/capi/base/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [cluster.yaml]\n");
    fleet.set(json!({"discover": {"matchLabels": {"region": "west"}}, "hub": {"resources": ["capi/regions/*"]}})).render();
    assert!(fleet.exists("fleet/hub/west-workload.yaml"));
    assert!(
        !fleet.exists("fleet/hub/north-workload.yaml") && !fleet.exists("fleet/hub/workload.yaml")
    );
}

#[test]
fn what_only_kustomize_could_follow_stops_the_render() {
    let fleet = with_regions("management");
    fleet.write(
        "management/base/kustomization.yaml",
        "{resources: [cluster.yaml], replacements: [{path: names.yaml}]}",
    );
    let error = fleet.set("discover: {paths: [/management/regions]}").refusal().only_error();
    assert_eq!((&*error.code, &*error.file), ("unsupported", "../management/base"));
}

#[test]
fn finding_none_is_a_warning() {
    let fleet = with_regions("management");
    assert_eq!(fleet.set("discover: {}").render().codes(), ["no-match"]);
}
