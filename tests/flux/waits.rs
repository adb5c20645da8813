//! What keeps a hub's steps and a cluster's profiles from waiting longer than they have to.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::objects::{dependencies, namespace, object};

fn step(fleet: &Fleet, name: &str) -> Value {
    fleet.step_object("edge-01", name)["spec"].take()
}

fn cni() -> Value {
    json!([{"name": "cni", "repo": "https://charts.example.com", "version": "1.0.0", "namespace": "net", "before": ["flux"]}])
}

#[test]
fn no_step_from_git_depends_on_flux_unless_the_user_says_so() {
    let staged = json!([{"name": "alerts", "path": "alerts"}, {"name": "late", "path": "late", "dependsOn": ["flux"]},
        {"name": "patient", "path": "patient", "retryInterval": "1m"}]);
    let fleet = Fleet::new(json!({"flux": {}, "charts": cni(), "packages": {"staged": staged}}));
    for name in ["alerts", "patient"] {
        let alert = object("notification.toolkit.fluxcd.io/v1beta3", "Alert", "flux-system", name);
        fleet.put(&format!("fleet/{name}/a.yaml"), &alert);
    }
    fleet.put("fleet/late/a.yaml", &namespace("late")).render();
    for (name, after, retry) in [
        ("cni", &["edge-01-namespaces"][..], "1m"),
        ("secrets", &["edge-01-cni"], "1m"),
        ("sync", &["edge-01-secrets", "edge-01-cni"], "1m"),
        ("alerts", &["edge-01-cni"], "20s"),
        ("late", &["edge-01-flux"], "1m"),
        ("patient", &["edge-01-cni"], "1m"),
    ] {
        let spec = step(&fleet, name);
        assert_eq!(
            (&*dependencies(&spec), spec["retryInterval"].as_str()),
            (after, Some(retry)),
            "{name}"
        );
    }
}

#[test]
fn a_chart_waits_for_a_staged_namespace_unless_that_package_may_need_the_chart() {
    let fleet = Fleet::new(
        json!({"charts": cni(), "flux": {}, "packages": {"staged": [{"name": "labels", "path": "labels"}]}}),
    );
    fleet.put("fleet/labels/net.yaml", &namespace("net")).render();
    assert!(dependencies(&step(&fleet, "cni")).contains(&"edge-01-labels"));
    fleet.put("fleet/labels/pool.yaml", &object("example.com/v1", "Pool", "net", "a")).render();
    assert!(!dependencies(&step(&fleet, "cni")).contains(&"edge-01-labels"));
}

#[test]
fn a_flag_goes_only_to_a_flux_that_knows_it_and_before_the_users_own() {
    let own = "- {op: add, path: /spec/template/spec/containers/0/args/-, value: --requeue-dependency=9s}";
    for (mut flux, has_gate) in [
        (json!({}), true),
        (json!({"installer": "operator"}), true),
        (json!({"version": "2.x"}), true),
        (json!({"version": "v2.6.4"}), false),
        (json!({"version": "2.x", "artifact": "oci://example.com/flux"}), false),
        (json!({"version": "stable", "artifact": "oci://example.com/flux"}), false),
    ] {
        flux["patches"] = json!([{"target": {"kind": "Deployment"}, "patch": own}]);
        let fleet = Fleet::new(json!({"flux": flux})).rendered();
        let text = match flux["installer"].as_str() {
            Some(_) => fleet.generated("FluxInstance", "flux").to_string(),
            None => step(&fleet, "flux").to_string(),
        };
        assert_eq!(text.contains("CancelHealthCheckOnNewRevision=true"), has_gate, "{flux}");
        assert!(text.find("dependency=2s").unwrap() < text.find("dependency=9s").unwrap());
    }
}
