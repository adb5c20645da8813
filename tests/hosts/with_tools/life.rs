//! One config through its life gives the clusters the same objects under every host.

use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::{Value, json};

use crate::hosts::expected::RECIPIENT;
use crate::support::fleet::{CONFIG, Fleet, carried_by};
use crate::support::keys::AgeKey;
use crate::support::objects::{local_config, secret, workload};
use crate::support::porch::Porch;
use crate::support::yaml::{self, text};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Host {
    Render,
    Kpt,
    Porch,
    Kustomize,
}

static KEY_DIGEST: LazyLock<Regex> = LazyLock::new(|| Regex::new("key-check-[0-9a-f]{8}").unwrap());

const SPEC: &str = "
    groups:
      prod: {vars: {tier: gold}, flux: {version: v2.8.7}}
    clusters: [{name: a, groups: [prod]}]
    fleet: {auth: {seal: git}}
    charts: [{name: cni, repo: 'https://charts.example.com', version: 1.0.0, namespace: net, before: [flux], values: {name: '{cluster}'}}]
    flux:
      profiles: {apps: [{name: shop, path: /shared/shop}]}";

fn edits() -> [Value; 5] {
    let a = json!({"name": "a", "groups": ["prod"]});
    let rotated = json!({"name": "a", "groups": ["prod"], "keyGeneration": 2});
    [
        json!({}),
        json!({"clusters": [a, "b"]}),
        json!({"clusters": [rotated, "b"]}),
        json!({"groups": {"prod": {"flux": {"version": "v2.8.9"}}}}),
        json!({"clusters": [rotated, {"name": "b", "state": "absent"}]}),
    ]
}

/// The objects after each edit.
fn live(host: Host, delivery: &str) -> Vec<Vec<Value>> {
    let fleet = Fleet::new(SPEC);
    let login =
        local_config(secret("", "git", json!({"username": "git", "password": "not-a-real-one"})));
    fleet.set(json!({"delivery": delivery})).put("shared/shop/shop.yaml", &workload("shop"));
    if host == Host::Kustomize {
        let mut config = fleet.document(CONFIG);
        config["metadata"]["annotations"]["config.kubernetes.io/function"] =
            "exec: {path: bootstrap-cluster}".into();
        fleet
            .put(CONFIG, &config)
            .put("git.yaml", &login)
            .write("fleet/kustomization.yaml", "generators: [bootstrap.yaml]\n");
    } else {
        fleet.put("fleet/git.yaml", &login);
    }
    let key = &fleet.hub_key.identity;
    let mut porch = Porch::new();
    porch.pod_key = Some(key.clone());

    let run = |edit: Value| {
        fleet.set(edit);
        let command = match host {
            Host::Render => fleet.command(),
            Host::Kpt => fleet.kpt_render("fleet"),
            Host::Porch => porch.render_in(&fleet, "fleet"),
            Host::Kustomize => fleet.seal(&["fleet", "git.yaml"]),
        };
        command.env("SOPS_AGE_KEY", key).succeeds();
        let objects = if host == Host::Kustomize {
            yaml::documents(&fleet.kustomize_build("fleet").succeeds().stdout)
        } else {
            let files =
                fleet.package().0.into_iter().filter(|(path, _)| !path.ends_with(".sops.yaml"));
            files.flat_map(|(_, bytes)| yaml::documents(str::from_utf8(&bytes).unwrap())).collect()
        };
        applied(objects, &fleet.hub_key)
    };
    edits().map(run).to_vec()
}

/// What hub and clusters get, decrypted, and without what is random.
fn applied(mut objects: Vec<Value>, key: &AgeKey) -> Vec<Value> {
    objects.retain(|object| {
        let annotations = &object["metadata"]["annotations"];
        annotations["bootstrap.fn.kpt.dev/cluster"].is_string()
            && annotations["config.kubernetes.io/local-config"].is_null()
    });
    let mut all = Vec::new();
    for mut object in objects {
        let carried = carried_by(&object);
        if !carried.is_empty() {
            object["spec"]["patches"].take();
        }
        all.extend(carried);
        all.push(object);
    }
    for object in &mut all {
        if object["sops"].is_object() {
            *object = key.decrypt(&object.to_string());
        }
        if let Some(annotations) = object["metadata"]["annotations"].as_object_mut() {
            annotations.retain(|name, _| !name.starts_with("bootstrap.fn.kpt.dev/"));
        }
        for value in object
            .get_mut("stringData")
            .and_then(Value::as_object_mut)
            .into_iter()
            .flat_map(|map| map.values_mut())
        {
            if text(value).contains("AGE-SECRET-KEY-") {
                *value = "a key".into();
            }
        }
        let text = RECIPIENT.replace_all(&object.to_string(), "age1").into_owned();
        *object = serde_json::from_str(&KEY_DIGEST.replace_all(&text, "key-check")).unwrap();
        object.sort_all_objects();
    }
    all.sort_by_key(Value::to_string);
    all
}

fn assert_same_as_render(delivery: &str, hosts: &[Host]) {
    let expected = live(Host::Render, delivery);
    assert!(expected.windows(2).all(|pair| pair[0] != pair[1]));
    for host in hosts {
        for (number, (objects, expected)) in live(*host, delivery).iter().zip(&expected).enumerate()
        {
            let different = objects.iter().zip(expected).find(|(own, other)| own != other);
            assert_eq!(
                (different, objects.len()),
                (None, expected.len()),
                "{host:?}, edit {number}"
            );
        }
    }
}

#[test]
fn with_folders() {
    assert_same_as_render("folders", &[Host::Kpt, Host::Porch]);
}

#[test]
fn with_inline_steps() {
    assert_same_as_render("inline", &[Host::Kpt, Host::Porch, Host::Kustomize]);
}
