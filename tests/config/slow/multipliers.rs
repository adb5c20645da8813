//! Whatever multiplies a small input is refused within 4 GB of memory.

use serde_json::{Value, json};

use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{config_map, local_config, workload};
use crate::support::tools::in_bash;

#[track_caller]
fn assert_too_large(fleet: &Fleet) {
    let command =
        in_bash(r#"ulimit -v 4000000 && exec "$0" "$@""#).arg("render").arg(fleet.path("fleet"));
    assert_eq!(fleet.refusal_of(command).codes(), ["too-large"]);
}

fn many_clusters() -> Value {
    (0..2000).map(|number| json!({"name": format!("c{number}"), "key": "none"})).collect()
}

#[test]
fn helm_values_for_thousands_of_clusters() {
    let chart = json!({"name": "a", "repo": "https://example.com", "version": "1.0.0", "namespace": "a", "valuesFrom": ["big"]});
    let mut values = local_config(config_map("", "big"));
    values["data"] = json!({"values.yaml": format!("a: {}", "x".repeat(900_000))});
    let fleet = Fleet::new(json!({"clusters": many_clusters(), "charts": [chart]}));
    assert_too_large(fleet.put("fleet/big.yaml", &values));
}

#[test]
fn a_large_secret_for_thousands_of_clusters() {
    let secrets = json!([{"name": "big", "namespace": "a", "from": {"seal": "big"}}]);
    let fleet = Fleet::new(json!({"clusters": many_clusters(), "secrets": secrets}));
    assert_too_large(fleet.put_secret("big", json!({"a": "x".repeat(900_000)})));
}

#[test]
fn variables_inside_aliases() {
    let fleet = Fleet::new(json!({"vars": {"v": "x".repeat(4000)}}));
    let mut values = format!("      a0: &a0 '{}'\n", "{vars.v}".repeat(100));
    for level in 1..5 {
        let aliases = vec![format!("*a{}", level - 1); 10].join(", ");
        values += &format!("      a{level}: &a{level} [{aliases}]\n");
    }
    let chart = "  charts:\n  - name: a\n    repo: https://example.com\n    version: 1.0.0\n    namespace: a\n    values:\n";
    assert_too_large(fleet.write(CONFIG, fleet.read(CONFIG) + chart + &values));
}

#[test]
fn copy_operations_in_a_patch() {
    let copy = |number| json!({"op": "copy", "from": "/spec", "path": format!("/spec/a{number}")});
    let patch = Value::from_iter((0..40).map(copy)).to_string();
    let patches = json!([{"target": {"kind": "GitRepository"}, "patch": patch}]);
    assert_too_large(&Fleet::new(json!({"outputPatches": patches})));
}

#[test]
fn kustomizations_that_each_include_the_next_twice() {
    let fleet = Fleet::new("flux: {profiles: {apps: [{name: a, path: tree/0}]}}");
    for level in 0..40 {
        fleet.write(&format!("fleet/tree/{level}/kustomization.yaml"), "resources: [a, b]\n");
        for side in ["a", "b"] {
            let text = format!("{{resources: [../../{}], namePrefix: {side}}}", level + 1);
            fleet.write(&format!("fleet/tree/{level}/{side}/kustomization.yaml"), text);
        }
    }
    fleet.write("fleet/tree/40/kustomization.yaml", "resources: [a.yaml]\n");
    assert_too_large(fleet.put("fleet/tree/40/a.yaml", &workload("a")));
}
