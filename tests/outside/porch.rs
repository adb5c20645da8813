//! The Porch examples, against the real CRDs on a real API server.

use crate::data;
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

    variant["spec"]["injectors"][0]["clusterName"] = "edge-01".into();
    let refusal = hub.admin.apply(&[variant], "test").unwrap_err().to_string();
    assert!(refusal.contains("clusterName"), "{refusal}");
}
