//! kpt beyond a plain mutator: validators, a run from above the package, and the short form.

use serde_json::json;

use crate::support::fleet::{Fleet, HUB_FILE, Host, KEY_FILE, URL, sealed_auth};
use crate::support::objects::{kptfile, login, to_yaml, workload};
use crate::support::tools::BINARY;

const ENTRY: &str = "  - exec: bootstrap-cluster\n    configPath: bootstrap.yaml\n";

#[test]
fn a_validator_fails_if_a_render_would_change_anything() {
    let fleet = Fleet::example("{}");
    fleet.replace("fleet/Kptfile", "mutators", "validators");
    fleet.refusal_under(Host::Kpt).assert_stderr_has("a render would change");
    let eval = "fn eval fleet --exec bootstrap-cluster --fn-config fleet/bootstrap.yaml";
    fleet.tool("kpt").args(eval.split(' ')).succeeds();
    fleet.assert_unchanged_under(Host::Kpt);
    fleet
        .set("flux: {version: v2.8.7}")
        .refusal_under(Host::Kpt)
        .assert_stderr_has("hub/edge-01.yaml");
}

#[test]
fn after_the_mutator_a_validator_fails_only_on_a_warning() {
    let fleet = Fleet::example("{}");
    fleet.write("fleet/Kptfile", fleet.read("fleet/Kptfile") + "  validators:\n" + ENTRY);
    fleet.under(Host::Kpt).succeeds();
    assert!(fleet.exists(HUB_FILE));
    fleet.put("fleet/stray.yaml", &workload("stray"));
    fleet
        .refusal_under(Host::Kpt)
        .assert_stderr_has("stray.yaml")
        .assert_stderr_has("fails on warnings");
}

#[test]
fn eval_from_above_writes_into_the_package_and_leaves_the_rest_alone() {
    let fleet = Fleet::new(sealed_auth());
    fleet
        .put("fleet/git.yaml", &login())
        .put("apps/shop.yaml", &workload("shop"))
        .put("z.yaml", &workload("z"));
    let eval = || {
        fleet
            .tool("kpt")
            .args("fn eval . --exec bootstrap-cluster --fn-config fleet/bootstrap.yaml".split(' '))
    };
    let others = || ["apps/shop.yaml", "z.yaml"].map(|file| fleet.document(file));
    let before = others();
    eval().succeeds();
    assert!(fleet.exists(KEY_FILE) && !fleet.exists("hub"));
    assert_eq!(others(), before);
    fleet.assert_up_to_date();
    assert_eq!(fleet.changes_by(eval()), [""; 0]);
}

#[test]
fn every_command_reads_the_short_form() {
    let data = json!({"cluster": "edge-01", "cluster.key": "none", "fleet.url": URL, "fleet.path": "fleet"});
    for is_inline in [true, false] {
        let fleet = Fleet::new("{}");
        let mut function = json!({"exec": "bootstrap-cluster", "configPath": "bootstrap.yaml"});
        let metadata =
            json!({"name": "a", "annotations": {"config.kubernetes.io/local-config": "true"}});
        fleet.put(
            "fleet/bootstrap.yaml",
            &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data}),
        );
        if is_inline {
            function = json!({"exec": "bootstrap-cluster", "configMap": data});
            fleet.remove("fleet/bootstrap.yaml");
        }
        let mut kptfile = kptfile("fleet");
        kptfile["pipeline"] = json!({"mutators": [function]});
        fleet.write("fleet/Kptfile", to_yaml(&kptfile)).under(Host::Kpt).succeeds();
        fleet.commit();
        fleet.check().succeeds();
        fleet.explain(".").succeeds().assert_says("edge-01-kubeconfig");

        let file = if is_inline { "fleet/Kptfile" } else { "fleet/bootstrap.yaml" };
        fleet.replace(file, "edge-01", "edge-01\n%flux.version: v2.8.7");
        fleet.replace(file, "%", if is_inline { "      " } else { "  " });
        fleet.tool(BINARY).args(["diff", "--base", "HEAD"]).succeeds().assert_says("2.8.7");
        assert_eq!(fleet.changes(), [HUB_FILE]);
    }
}

#[test]
fn a_key_that_a_merge_has_mixed_is_refused() {
    let [fleet, other] = [Fleet::new("{}").rendered(), Fleet::new("{}").rendered()];
    let mut key = fleet.document(KEY_FILE);
    key["stringData"] = other.document(KEY_FILE)["stringData"].take();
    fleet.put(KEY_FILE, &key);
    fleet.refusal_of(fleet.command_with_key()).assert_stderr_has("mixes two versions");
}
