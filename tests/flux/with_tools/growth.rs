//! Sources, profiles, Kustomizations and Secrets come and go.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::{namespace, password, secret};
use crate::support::repo::Repo;
use crate::support::rollout::{FLUX, put_workload, roll_out, runs};
use crate::support::servers::Servers;
use crate::support::yaml;

const PLATFORM: &str = "https://git.example.com/acme/platform.git";

#[test]
fn attached_folders_run_in_order_and_only_uninstall_deletes_their_workloads() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let platform = Repo::empty();
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers).with_git(PLATFORM, platform.root());
    let password = password();
    servers.hub.put_secret(FLUX, "platform-git", &[("username", "git"), ("password", &password)]);
    platform.write("base/namespace.yaml", yaml::stream(&[namespace("tools")]));
    put_workload(&fleet, "profiles/edge/apps", "own");
    for name in ["shop", "jobs", "data"] {
        put_workload(&fleet, &format!("shared/{name}"), name);
    }

    // `jobs` fails unless it comes after the profile that creates its namespace.
    let jobs = json!({
        "name": "jobs", "path": "shared/jobs", "targetNamespace": "tools", "force": true,
        "dependsOn": ["infra-controllers-base"], "interval": "1h", "wait": false,
    });
    let attached = json!({"flux": {
        "sources": [{"name": "platform", "url": PLATFORM, "auth": {"copy": "platform-git"}}],
        "profiles": {
            "infra-controllers": [{"name": "base", "path": "base", "source": "platform"}],
            "apps": [{"name": "shop", "path": "shared/shop"}, {"name": "data", "path": "shared/data"}],
        },
        "kustomizations": [jobs],
    }});
    roll_out(&mut driver, &fleet, attached);
    assert_eq!(cluster.secret_text(FLUX, "fleet-platform-auth", "password"), password);
    assert_eq!(["own", "shop", "data"].map(|name| runs(cluster, name)), [true; 3]);
    assert!(cluster.has("configmap", "tools", "jobs"));

    let shop = json!({"name": "shop", "path": "shared/shop", "uninstall": true});
    roll_out(&mut driver, &fleet, json!({"flux": {"profiles": {"apps": [shop]}}}));
    assert!(!runs(cluster, "shop") && !cluster.has("kustomization", FLUX, "fleet-apps-data"));

    roll_out(&mut driver, &fleet, json!({"flux": null}));
    assert!(!cluster.has("gitrepository", FLUX, "fleet-platform"));
    assert!(
        cluster.has("configmap", "tools", "jobs") && runs(cluster, "own") && runs(cluster, "data")
    );
}

#[test]
fn secrets_arrive_with_their_namespaces_and_only_a_remaining_step_prunes_them() {
    let servers = Servers::start();
    let fleet = Fleet::at_root(json!({}));
    let cluster = &servers.cluster;
    let mut driver = fleet.connect(&servers);
    let first = password();
    let second = password();
    let registry = json!({"auths": {"registry.example.com": {"password": first}}}).to_string();
    servers.hub.put_secret(FLUX, "registry", &[("dockerconfigjson", &registry)]);
    fleet.put("db.yaml", &secret("default", "db", json!({"password": first})));
    let mut db = json!({"name": "db", "namespace": "data", "from": {"seal": "db"}});
    let pull = json!({
        "name": "pull", "namespace": "shop", "type": "kubernetes.io/dockerconfigjson",
        "from": {"copy": "registry"},
    });

    roll_out(&mut driver, &fleet, json!({"secrets": [db, pull]}));
    assert_eq!(cluster.secret_text("shop", "pull", ".dockerconfigjson"), registry);
    assert_eq!(cluster.secret_text("data", "db", "password"), first);

    // A type is immutable, so the Secret has to be recreated.
    db["type"] = "kubernetes.io/basic-auth".into();
    let edit = ["set", "db.yaml", r#"["stringData"]["password"]"#, &json!(second).to_string()];
    fleet.hub_key.sops().cwd(fleet.root()).args(edit).succeeds();
    roll_out(&mut driver, &fleet, json!({"secrets": [db, pull]}));
    assert_eq!(cluster.secret_text("data", "db", "password"), second);
    assert_eq!(cluster.get("secret", "data", "db")["type"], db["type"]);

    // `db` leaves a step that still exists; `pull` and the namespaces lose their whole steps.
    let deleted = roll_out(&mut driver, &fleet, json!({"secrets": null}));
    assert_eq!(deleted, ["cluster:Secret/data/db"]);
    assert!(!servers.hub.has("kustomization", FLUX, "edge-copy-registry"));
    assert!(cluster.has("secret", "shop", "pull") && cluster.has("namespace", "", "data"));
}
