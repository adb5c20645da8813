//! The Flux driver must fail where Flux would, or the other tests here prove nothing.

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::keys::AgeKey;
use crate::support::objects::config_map;
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::yaml;

const URL: &str = "https://git.example.com/test.git";
const HUB_NAMESPACE: &str = "flux-system";

fn driver_for<'a>(servers: &'a Servers, repo: &Repo) -> Driver<'a> {
    servers.hub.put_secret(HUB_NAMESPACE, "kubeconfig", &[("value", &servers.cluster.kubeconfig)]);
    servers.hub.apply_objects(&[source("git", json!({"url": URL}))]);
    Driver::new(servers).with_git(URL, repo.root())
}

fn source(name: &str, mut spec: Value) -> Value {
    spec["interval"] = "1m".into();
    json!({
        "apiVersion": "source.toolkit.fluxcd.io/v1",
        "kind": "GitRepository",
        "metadata": {"name": name, "namespace": HUB_NAMESPACE},
        "spec": spec,
    })
}

/// Applies the folder `name` to the cluster, unless `overrides` differ. A null removes a field.
fn kustomization(name: &str, overrides: Value) -> Value {
    let mut spec = json!({
        "interval": "1m",
        "prune": true,
        "path": name,
        "sourceRef": {"kind": "GitRepository", "name": "git"},
        "kubeConfig": {"secretRef": {"name": "kubeconfig"}},
    });
    let fields = spec.as_object_mut().unwrap();
    fields.extend(overrides.as_object().unwrap().clone());
    fields.retain(|_, value| !value.is_null());
    json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": HUB_NAMESPACE},
        "spec": spec,
    })
}

fn with_switch(mut object: Value, name: &str, value: &str) -> Value {
    object["metadata"]["annotations"][format!("kustomize.toolkit.fluxcd.io/{name}")] = value.into();
    object
}

fn write(repo: &Repo, folder: &str, objects: &[Value]) {
    repo.write(&format!("{folder}/objects.yaml"), yaml::stream(objects));
}

fn on_hub(name: &str) -> String {
    format!("hub:{HUB_NAMESPACE}/{name}")
}

#[test]
fn only_depends_on_orders_kustomizations() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let mut driver = driver_for(&servers, &repo);
    // Either alphabetical order would get one of the pairs right by chance.
    let pairs = [("a", "b"), ("z", "y")];
    for (supplier, consumer) in pairs {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": supplier}});
        write(&repo, supplier, &[namespace]);
        write(&repo, consumer, &[config_map(supplier, "settings")]);
        servers.hub.apply_objects(&[supplier, consumer].map(|name| kustomization(name, json!({}))));
    }
    driver
        .reconcile()
        .assert_failed(&on_hub("b"), r#"namespaces "a" not found"#)
        .assert_failed(&on_hub("y"), r#"namespaces "z" not found"#);

    repo.replace("a/objects.yaml", r#""a""#, r#""new""#);
    write(&repo, "b", &[config_map("new", "settings")]);
    servers.hub.apply_objects(&[kustomization("b", json!({"dependsOn": [{"name": "a"}]}))]);
    driver.reconcile().assert_ok();
    assert!(servers.cluster.has("configmap", "new", "settings"));
    assert!(driver.reconcile().assert_ok().applied.is_empty());
}

#[test]
fn pruning_and_deletion_keep_what_flux_keeps() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let mut driver = driver_for(&servers, &repo);
    let object = |name| config_map("default", name);
    let protected = with_switch(object("protected"), "prune", "disabled");
    write(&repo, "pruning", &[object("kept"), object("dropped"), protected]);
    write(&repo, "not-pruning", &[object("not-pruned")]);
    write(&repo, "orphaning", &[object("orphan")]);
    let children = [
        kustomization("pruning", json!({})),
        kustomization("not-pruning", json!({"prune": false})),
        kustomization("orphaning", json!({"deletionPolicy": "Orphan"})),
    ];
    write(&repo, "root", &children);
    servers.hub.apply_objects(&[kustomization("root", json!({"kubeConfig": null}))]);
    driver.reconcile().assert_ok();

    write(&repo, "pruning", &[object("kept")]);
    write(&repo, "not-pruning", &[]);
    assert_eq!(driver.reconcile().assert_ok().deleted, ["cluster:ConfigMap/default/dropped"]);

    write(&repo, "root", &[]);
    driver.reconcile().assert_ok();
    let left = ["kept", "dropped", "protected", "not-pruned", "orphan"]
        .map(|name| servers.cluster.has("configmap", "default", name));
    assert_eq!(left, [false, false, true, true, true]);
}

#[test]
fn two_owners_are_reported_unless_one_only_creates() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let mut driver = driver_for(&servers, &repo);
    let shared = |from| {
        let mut object = config_map("default", "shared");
        object["data"] = json!({"from": from});
        object
    };
    write(&repo, "first", &[shared("first")]);
    write(&repo, "second", &[shared("second")]);
    servers.hub.apply_objects(&[
        kustomization("first", json!({})),
        kustomization("second", json!({"dependsOn": [{"name": "first"}]})),
    ]);
    let owners = &driver.reconcile().contested["cluster:ConfigMap/default/shared"];
    assert_eq!(*owners, [on_hub("first"), on_hub("second")]);

    write(&repo, "second", &[with_switch(shared("second"), "ssa", "IfNotPresent")]);
    driver.let_interval_pass().reconcile().assert_ok();
    assert_eq!(servers.cluster.get("configmap", "default", "shared")["data"]["from"], "first");
}

#[test]
fn secrets_are_decrypted_then_substituted_and_recreated_by_force() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let key = AgeKey::generate();
    let mut driver = driver_for(&servers, &repo).with_controller_key(&key);
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "login", "namespace": "default"},
        "immutable": true,
        "stringData": {"quoted": "\"a #b\"", "lines": "1\n2\n", "user": "${user}"},
    });
    repo.write("sealed/secret.yaml", key.encrypt(&secret.to_string()));
    let mut settings = json!({
        "decryption": {"provider": "sops"},
        "postBuild": {"substituteFrom": [{"kind": "Secret", "name": "variables"}]},
    });
    servers.hub.apply_objects(&[kustomization("sealed", settings.clone())]);
    servers.hub.put_secret(HUB_NAMESPACE, "variables", &[("user", "old")]);
    driver.reconcile().assert_ok();
    let arrived = |key| servers.cluster.secret_text("default", "login", key);
    assert_eq!(["quoted", "lines", "user"].map(arrived), ["\"a #b\"", "1\n2\n", "old"]);

    servers.hub.put_secret(HUB_NAMESPACE, "variables", &[("user", "new")]);
    driver.reconcile().assert_failed(&on_hub("sealed"), "immutable");
    settings["force"] = true.into();
    servers.hub.apply_objects(&[kustomization("sealed", settings)]);
    driver.reconcile().assert_ok();
    assert_eq!(arrived("user"), "new");
}

#[test]
fn each_mistake_fails_its_own_kustomization() {
    let servers = Servers::start();
    let repo = Repo::empty();
    let mut driver = driver_for(&servers, &repo);
    let mut misspelt = config_map("default", "misspelt");
    misspelt["date"] = json!({});
    write(&repo, "misspelt", &[misspelt]);
    write(&repo, "no-namespace", &[config_map("", "no-namespace")]);
    write(&repo, "good", &[config_map("default", "good")]);
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: b}}";
    repo.write("sealed/secret.yaml", AgeKey::generate().encrypt(secret));

    let from = |name| json!({"sourceRef": {"kind": "GitRepository", "name": name}});
    let absent = json!({"apiVersion": "v1", "kind": "Secret", "namespace": "default", "name": "x"});
    let mistakes = [
        ("no-dependency", json!({"dependsOn": [{"name": "x"}]}), "dependency missing"),
        ("failed-dependency", json!({"dependsOn": [{"name": "no-path"}]}), "not ready"),
        ("no-source", from("x"), "GitRepository flux-system/x not found"),
        ("wrong-url", from("wrong-url"), "unknown URL"),
        ("no-auth", from("no-auth"), "Secret flux-system/x not found"),
        ("no-path", json!({}), "path no-path not found"),
        (
            "no-kubeconfig",
            json!({"kubeConfig": {"secretRef": {"name": "x"}}}),
            "Secret flux-system/x",
        ),
        (
            "no-identity",
            json!({"kubeConfig": {"configMapRef": {"name": "x"}}}),
            "ConfigMap flux-system/x",
        ),
        (
            "no-key",
            json!({"decryption": {"provider": "sops", "secretRef": {"name": "x"}}}),
            "Secret flux-system/x",
        ),
        (
            "wrong-key",
            json!({"path": "sealed", "decryption": {"provider": "sops"}}),
            "cannot decrypt",
        ),
        ("sealed", json!({}), "there is no decryption"),
        ("misspelt", json!({}), ".date: field not declared"),
        ("no-namespace", json!({}), "namespace-not-specified"),
        ("no-rights", json!({"path": "good", "serviceAccountName": "x"}), "forbidden"),
        (
            "unhealthy",
            json!({"path": "good", "healthChecks": [absent]}),
            "Secret/default/x not found",
        ),
    ];
    let mut objects = vec![
        source("wrong-url", json!({"url": "https://git.example.com/other.git"})),
        source("no-auth", json!({"url": URL, "secretRef": {"name": "x"}})),
        kustomization("suspended", json!({"suspend": true})),
    ];
    objects.extend(mistakes.iter().map(|(name, spec, _)| kustomization(name, spec.clone())));
    servers.hub.apply_objects(&objects);

    let report = driver.reconcile();
    for (name, _, cause) in mistakes {
        report.assert_failed(&on_hub(name), cause);
    }
    assert_eq!(report.suspended, [on_hub("suspended")]);
}
