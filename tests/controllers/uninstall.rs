//! `uninstall: true` deletes the objects of an entry, and no others, by one commit.

use serde_json::{Value, json};

use crate::lab::{FLUX, Lab, Order, chart, names, without};
use crate::support::objects::workload;

const KINDS: [&str; 4] = ["profile", "kustomization", "staged", "chart"];

/// For each prefix one entry of each kind, with a claim `<prefix>-<kind>`.
fn entries(prefixes: &[&str], uninstalled: &[&str]) -> Value {
    let [profiles, kustomizations, staged, charts] = KINDS.map(|kind| {
        let mut entries = Vec::new();
        for prefix in prefixes {
            let name = format!("{prefix}-{kind}");
            let mut entry = if kind == "chart" {
                chart(&name)
            } else {
                json!({"name": name, "path": format!("{prefix}/{kind}")})
            };
            if uninstalled.contains(prefix) {
                entry["uninstall"] = true.into();
            }
            entries.push(entry);
        }
        entries
    });
    json!({
        "flux": {"profiles": {"apps": profiles}, "kustomizations": kustomizations},
        "packages": {"staged": staged},
        "charts": charts,
    })
}

fn uninstall_each_kind(lab: &Lab) {
    let prefixes = ["a", "b", "c"];
    lab.fleet.set(entries(&prefixes, &[]));
    for prefix in prefixes {
        for kind in ["profile", "kustomization", "staged"] {
            lab.put_claim(&format!("{prefix}/{kind}"), &format!("{prefix}-{kind}"));
        }
    }
    let claims = lab.bring_up();
    assert_eq!(names(&claims).len(), 12);

    lab.fleet.set(entries(&prefixes, &["a"]));
    let claims = without(&claims, &["a-profile", "a-kustomization", "a-staged", "a-chart"]);
    assert_eq!(lab.deliver(), claims, "the folders stayed");
    assert!(lab.last_diff().contains("a-profile"));

    lab.fleet.set(entries(&prefixes, &["a", "b"])).remove("fleet/b");
    let claims = without(&claims, &["b-profile", "b-kustomization", "b-staged", "b-chart"]);
    assert_eq!(lab.deliver(), claims, "the folders went in the same commit");

    lab.fleet.set(entries(&["c"], &[])).remove("fleet/a");
    assert_eq!(lab.deliver(), claims, "the entries went");
    lab.command("render").arg("--check").succeeds();
    assert!(!lab.cluster().has("kustomization", FLUX, "fleet-a-kustomization"));
    for name in ["a-chart", "b-chart"] {
        assert!(!lab.hub().has("helmrelease", FLUX, &format!("edge-01-{name}")));
        assert!(!lab.cluster().has("secret", name, &format!("sh.helm.release.v1.{name}.v1")));
    }

    lab.fleet.set(entries(&["c"], &["c"])).remove("fleet/c");
    assert_eq!(names(&lab.deliver_in(Order::HubFirst)), [""; 0], "the hub was first");
}

#[test]
fn each_kind_of_entry_is_uninstalled_under_folders() {
    uninstall_each_kind(&Lab::new("{}"));
}

#[test]
fn each_kind_of_entry_is_uninstalled_under_inline() {
    let lab = Lab::new("delivery: inline");
    lab.fleet.put("fleet/clusters/edge-01/own.yaml", &workload("own"));
    uninstall_each_kind(&lab);
}
