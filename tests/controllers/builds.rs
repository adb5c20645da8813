//! What `apply` and `diff` take from `flux build` is what the controllers do.

use serde_json::json;

use crate::lab::{Lab, Order};
use crate::support::fleet::sealed_auth;
use crate::support::objects::{secret, workload};
use crate::support::servers::forge::{FORGE, USER};

#[test]
fn apply_delivers_what_the_hub_does() {
    let patch = json!({"target": {"kind": "ConfigMap"}, "patch": "[{op: add, path: /data/patched, value: 'for ${cluster}'}]"});
    let lab = Lab::new(json!({
        "vars": {"zip": "0123", "quote": "'"},
        "packages": {"staged": [{"name": "web", "path": "web", "substitute": true, "patches": [patch]}]},
    }));
    lab.fleet.set(sealed_auth());
    lab.fleet.put_secret("git", json!({"username": USER, "password": FORGE.password}));
    let mut settings = workload("web");
    settings["data"] = json!({
        "long": format!("{} ${{cluster}} ${{unset:=a default}}", "word ".repeat(15_000)),
        "script": "echo $$HOME $${HOME}\n  ${cluster^^}\n",
        "zip": "${quote}${zip}${quote}",
    });
    let login = secret("default", "web", json!({"password": "a$$b-${cluster}", "pin": "0123"}));
    lab.fleet.put("fleet/web/settings.yaml", &settings);
    lab.fleet.write("fleet/web/login.yaml", lab.fleet.hub_key.encrypt(&login.to_string()));
    lab.fleet.render();
    lab.connect_hub();
    lab.wait_until_synced();
    let delivered = || {
        ["configmap", "secret"].map(|kind| lab.cluster().get(kind, "default", "web")["data"].take())
    };
    let by_hub = delivered();
    assert_eq!(by_hub[0]["patched"], "for edge-01");
    assert_eq!(lab.cluster().secret_text("default", "web", "password"), "a$b-edge-01");

    lab.fleet.set("delivery: direct").render();
    lab.push(Order::BottomUp);
    lab.cluster()
        .kubectl(&["delete", "--namespace=default", "configmap/web", "secret/web"])
        .succeeds();
    let apply = || lab.command_on(lab.cluster(), "apply");
    let refusal = apply().fails_with("hub");
    for remedy in refusal.stderr.split('`').filter_map(|text| text.strip_prefix("kubectl ")) {
        lab.cluster().kubectl(&[]).args(remedy.split(' ')).succeeds();
    }
    apply().succeeds();
    assert_eq!(delivered(), by_hub);
}

#[test]
fn a_move_between_profiles_deletes_exactly_when_diff_says_so() {
    let [early, late] =
        ["infra-controllers", "apps"].map(|kind| format!("profiles/edge-01/{kind}"));
    let lab = Lab::new("{}");
    lab.put_claim(&late, "data");
    let claims = lab.bring_up();

    lab.move_path(&format!("{late}/data.yaml"), &format!("{early}/data.yaml"));
    assert_eq!(lab.deliver(), claims);
    assert!(!lab.last_diff().contains("deletes"));

    lab.move_path(&format!("{early}/data.yaml"), &format!("{late}/data.yaml"));
    assert_ne!(lab.deliver(), claims);
    assert!(lab.last_diff().contains("deletes PersistentVolumeClaim"));
}
