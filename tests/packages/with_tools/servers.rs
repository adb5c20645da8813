//! Staged packages on real API servers.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::{config_map, local_config, namespace};
use crate::support::rollout::{FLUX, assert_applied_in_order};
use crate::support::servers::Servers;

const STAGING: &str = "https://git.example.com/acme/staging.git";

#[test]
fn a_package_arrives_before_flux_and_another_after_its_namespace() {
    let fleet = Fleet::new(
        "
        cluster: {key: none}
        flux: {}
        packages:
          staged:
          - {name: agent, path: agent}
          - {name: base, path: base, dependsOn: [cni]}
          - {name: cni, path: edge-01/cni, source: {name: staging}, before: [flux]}",
    );
    let local = local_config(config_map("default", "local"));
    fleet
        .put_subpackage("agent", &[config_map("monitoring", "agent"), local.clone()])
        .put_subpackage("base", &[namespace("monitoring"), config_map("monitoring", "base")])
        .put_subpackage("../staging/edge-01/cni", &[config_map("kube-system", "cni"), local])
        .render();
    let servers = Servers::start();
    servers.hub.apply_objects(&[json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1",
        "kind": "GitRepository",
        "metadata": {"name": "staging", "namespace": FLUX},
        "spec": {"interval": "1m", "url": STAGING},
    })]);
    let mut driver = fleet.connect(&servers).with_git(STAGING, &fleet.path("staging"));
    let report = driver.reconcile_hub();
    assert_applied_in_order(report.assert_ok(), &["cni", "flux", "sync"]);
    assert_applied_in_order(&report, &["cni", "base", "agent"]);
    assert!(servers.cluster.has("configmap", "kube-system", "cni"));
    assert!(servers.cluster.has("configmap", "monitoring", "agent"));
    assert!(!servers.cluster.has("configmap", "default", "local"));

    fleet.remove("fleet/base");
    fleet.put_subpackage("base", &[config_map("default", "base")]).render();
    let deleted = driver.reconcile_hub().assert_ok().deleted.clone();
    assert_eq!(deleted, ["cluster:ConfigMap/monitoring/base"], "and never a Namespace");
}
