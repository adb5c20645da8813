//! The Porch examples, against the real CRDs on a real API server.

use crate::data;
use crate::support::fleet::Fleet;
use crate::support::servers::Servers;
use crate::support::tools::checkout;
use crate::support::{files, yaml};

#[test]
fn the_real_crds_accept_the_package_variant_and_the_injection_point() {
    let servers = Servers::start();
    let hub = &servers.hub;
    for crd in ["0-packagevariants.yaml", "infra.nephio.org_workloadclusters.yaml"] {
        hub.apply(&files::read(&data("crds/nephio").join(crd)));
    }
    let committed = |path| yaml::document(&files::read(&checkout(path)));
    let mut variant = committed("docs/examples/package-variant.yaml");
    let mut injection_point = committed("testdata/blueprint/workload-cluster.yaml");
    injection_point["metadata"]["namespace"] = "default".into();

    hub.apply_objects(&[variant.clone(), injection_point.clone()]);

    let stored = hub.get("packagevariant", "default", "edge-01-bootstrap");
    assert_eq!(stored["spec"], variant["spec"]);
    assert_eq!(variant["spec"]["injectors"][0]["kind"], injection_point["kind"]);

    let mut for_nephio = committed("docs/examples/pv-flux-bootstrap.yaml");
    for_nephio["metadata"]["namespace"] = "default".into();
    hub.apply_objects(&[for_nephio]);

    variant["spec"]["injectors"][0]["clusterName"] = "edge-01".into();
    let refusal = hub.admin.apply(&[variant], "test").unwrap_err().to_string();
    assert!(refusal.contains("clusterName"), "{refusal}");
}

/// The package's own function renames its Cluster from `workload` after the injection.
#[test]
fn inside_nephios_cluster_package_only_the_real_name_is_bootstrapped() {
    for naming in ["cluster: {nameFrom: workloadCluster, namespace: default}", "discover: {}"] {
        let fleet = Fleet::new("delivery: inline");
        fleet.set(naming).copy_folder(data("blueprints/nephio-cluster-capi-kind"), "fleet");
        fleet.write_kptfile("fleet", Some("bootstrap.yaml"));
        let hub_files = || {
            fleet.kpt_render("fleet").succeeds();
            fleet
                .package()
                .paths()
                .into_iter()
                .filter(|path| path.starts_with("hub/"))
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(hub_files(), "");
        let injected = "required\n    kpt.dev/injected-resource: edge01";
        fleet.replace("fleet/workload-cluster.yaml", "required", injected);
        fleet.replace("fleet/workload-cluster.yaml", "clusterName: example", "clusterName: edge01");
        assert_eq!(hub_files(), "hub/edge01.yaml", "prepended");
        let prepended = fleet.read("fleet/hub/edge01.yaml");

        fleet.replace("fleet/cluster.yaml", "name: workload", "name: edge01");
        assert_eq!(hub_files(), "hub/edge01.yaml", "appended");
        assert_eq!(fleet.read("fleet/hub/edge01.yaml"), prepended);
    }
}
