//! The patches that reach kustomize are valid for it.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;

const MERGE: &str =
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: default}, data: {k: new}}";

fn with_patch(patch: &str, target: Value) -> Fleet {
    let mut entry = json!({"patch": patch});
    if !target.is_null() {
        entry["target"] = target;
    }
    let fleet = Fleet::new(
        json!({"flux": {"kustomizations": [{"name": "shop", "path": "shop", "patches": [entry]}]}}),
    );
    fleet.write("fleet/shop/a.yaml", MERGE.replace("new", "old"));
    fleet
}

/// A patch, its target, and words of the error.
fn refused() -> Vec<(String, Value, &'static str)> {
    let kind = || json!({"kind": "ConfigMap"});
    vec![
        ("- {op: set, path: /data/k, value: new}".into(), kind(), "set its `op`"),
        ("- {op: replace, path: data/k, value: new}".into(), kind(), "starts with `/`"),
        ("- {op: replace, path: /data/k, vlaue: new}".into(), kind(), "give it a `value`"),
        ("- {op: copy, path: /data/k}".into(), kind(), "give it a `from`"),
        ("[]".into(), kind(), "no operation"),
        (format!("{MERGE}\n---\n{MERGE}"), kind(), "only one document"),
        (MERGE.replace("apiVersion: v1, ", ""), Value::Null, "`apiVersion`"),
        (MERGE.into(), json!({"labelSelector": "a in"}), "invalid pattern or selector"),
    ]
}

#[test]
fn a_patch_that_kustomize_would_refuse_or_ignore_stops_the_render() {
    for (patch, target, words) in refused() {
        let error = with_patch(&patch, target).refusal().only_error();
        assert!(
            error.code == "invalid-patch" && error.message.contains(words),
            "{patch}: {error:?}"
        );
    }
}

#[test]
fn an_output_patch_can_add_an_annotation() {
    let patch = "[{op: add, path: /metadata/annotations/team, value: shop}]";
    let fleet = Fleet::new(
        json!({"outputPatches": [{"target": {"kind": "GitRepository"}, "patch": patch}]}),
    )
    .rendered();
    assert_eq!(
        fleet.generated("GitRepository", "fleet")["metadata"]["annotations"]["team"],
        "shop"
    );
    fleet.assert_up_to_date();
}

mod with_tools {
    use super::*;
    use crate::builds::plain_build;
    use crate::support::yaml;

    fn patched_value(fleet: &Fleet, patches: Value) -> Option<Value> {
        let printed =
            plain_build(fleet, "fleet/shop", json!({"patches": patches})).try_stdout().ok()?;
        Some(yaml::document(&printed)["data"]["k"].take())
    }

    #[test]
    fn every_style_of_patch_works_in_flux() {
        for patch in [
            "[{op: replace, path: /data/k, value: new}]",
            r#"[{"op": "replace", "path": "/data/k", "value": "new"}]"#,
            "\n  - op: replace\n    path: /data/k\n    value: new\n  - {op: add, path: /data/j, value: a}\n",
            "  kind: ConfigMap\n  metadata: {name: any}\n  data: {k: new}\n",
            MERGE,
        ] {
            let fleet = with_patch(patch, json!({"kind": "ConfigMap"})).rendered();
            let patches = fleet.synced("fleet-shop")["patches"].take();
            assert_eq!(patched_value(&fleet, patches), Some("new".into()), "{patch}");
        }
    }

    #[test]
    fn no_refused_patch_would_have_worked() {
        for (patch, target, _) in refused() {
            let fleet = with_patch(&patch, target.clone());
            let value = patched_value(&fleet, json!([{"patch": patch, "target": target}]));
            assert_ne!(value, Some("new".into()), "{patch}");
        }
    }
}
