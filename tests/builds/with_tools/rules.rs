//! The rules for built objects, each with a package that breaks it and a like one that does not.

use serde_json::{Value, json};

use crate::builds::{APPS, kustomization, release};
use crate::support::fleet::Fleet;
use crate::support::objects::{annotated, config_map, namespace, object, secret, workload};

const CONFIGS: &str = "fleet/profiles/edge-01/infra-configs";

/// Renders, and returns the code and the file of each message of `check`.
#[track_caller]
fn verdict(fleet: &Fleet) -> Vec<String> {
    let output = fleet.after_render().check().run();
    let mut found = output.findings();
    found.retain(|each| !each.code.is_empty());
    assert_eq!(output.success(), found.is_empty(), "{output:?}");
    found
        .iter()
        .map(|each| format!("{} {}", each.code, each.file.rsplit('/').next().unwrap()))
        .collect()
}

fn with_apps(spec: &str, objects: &[Value]) -> Fleet {
    let fleet = Fleet::new(spec);
    for (number, object) in objects.iter().enumerate() {
        fleet.put(&format!("{APPS}/{number}.yaml"), object);
    }
    fleet
}

const NONE: [&str; 0] = [];

#[test]
fn a_namespaced_object_needs_a_namespace() {
    let crd = |kind: &str, scope: &str| {
        let mut crd =
            object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", &kind.to_lowercase());
        crd["spec"] = json!({"group": "example.com", "names": {"kind": kind}, "scope": scope});
        crd
    };
    let custom = |kind| object("example.com/v1", kind, "", "a");
    let objects = [
        config_map("", "a"),
        custom("Local"),
        release("", "a", json!({})),
        custom("Global"),
        custom("Unknown"),
        crd("Local", "Namespaced"),
        crd("Global", "Cluster"),
    ];
    let fleet = with_apps("{}", &objects);
    assert_eq!(verdict(&fleet), [0, 1, 2].map(|file| format!("missing-namespace {file}.yaml")));
    fleet.write(
        &format!("{APPS}/kustomization.yaml"),
        "{namespace: shop, resources: [0.yaml, 1.yaml, 2.yaml]}",
    );
    assert!(!verdict(&fleet).iter().any(|each| each.starts_with("missing-namespace")));
}

#[test]
fn each_of_fluxs_kinds_is_served() {
    let mut beta = release("shop", "db", json!({}));
    beta["apiVersion"] = "helm.toolkit.fluxcd.io/v2beta2".into();
    let fleet = with_apps("flux: {version: v2.7.5}", &[beta, release("shop", "web", json!({}))]);
    assert_eq!(verdict(&fleet), NONE);
    assert_eq!(verdict(fleet.set("flux: {version: 2.x}")), ["unserved-api 0.yaml"]);
    fleet.set("flux: {version: v2.7.5, components: [source-controller, kustomize-controller]}");
    assert_eq!(verdict(&fleet), ["unserved-api 0.yaml", "unserved-api 1.yaml"]);
}

#[test]
fn an_object_has_one_owner() {
    let fleet = with_apps("{}", &[workload("a"), namespace("shop")]);
    fleet
        .put(&format!("{CONFIGS}/a.yaml"), &workload("a"))
        .put(&format!("{CONFIGS}/shop.yaml"), &namespace("shop"));
    assert_eq!(verdict(&fleet).len(), 2);

    let kept = annotated(namespace("shop"), "kustomize.toolkit.fluxcd.io/prune", "disabled");
    let created = annotated(workload("a"), "kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
    fleet.put(&format!("{CONFIGS}/a.yaml"), &created).put(&format!("{CONFIGS}/shop.yaml"), &kept);
    assert_eq!(verdict(fleet.put(&format!("{APPS}/1.yaml"), &kept)), NONE);
}

#[test]
fn a_release_has_one_owner_unless_apply_installs_it() {
    let chart =
        "charts: [{name: cni, repo: 'https://charts.example.com', version: 1.0.0, namespace: net}]";
    let same = |name| release("shop", name, json!({"releaseName": "db"}));
    let fleet = with_apps(chart, &[release("net", "cni", json!({})), same("a"), same("b")]);
    assert_eq!(verdict(&fleet), ["two-owners 0.yaml", "two-owners 2.yaml"]);
    let fleet =
        with_apps(&format!("delivery: direct\n{chart}"), &[release("net", "cni", json!({}))]);
    assert_eq!(verdict(&fleet), NONE);
}

#[test]
fn no_folder_owns_what_installs_flux() {
    let mut instance = object("fluxcd.controlplane.io/v1", "FluxInstance", "flux-system", "flux");
    instance["spec"] = json!({"distribution": {"version": "2.8.8"}, "components": ["source-controller", "kustomize-controller", "helm-controller", "notification-controller", "image-reflector-controller", "image-automation-controller"]});
    let fleet = Fleet::new("flux: {installer: operator, sync: {path: /own}}").in_checkout();
    assert_eq!(fleet.put("own/instance.yaml", &instance).refusal().codes(), ["two-owners"]);
    assert_eq!(verdict(fleet.set("flux: {owner: cluster}")), NONE);

    let controller = object("apps/v1", "Deployment", "flux-system", "kustomize-controller");
    let fleet = with_apps("{}", &[controller, namespace("flux-system")]);
    assert_eq!(verdict(&fleet), ["two-owners 0.yaml"]);
    assert_eq!(verdict(fleet.set("flux: {owner: none}")), NONE);

    let fleet = Fleet::new(
        "flux: {kustomizations: [{name: team, path: team, targetNamespace: flux-system}]}",
    );
    assert_eq!(
        verdict(fleet.put("fleet/team/dev.yaml", &namespace("dev"))),
        ["two-owners dev.yaml"]
    );
}

#[test]
fn nothing_breaks_the_lockdown() {
    let other = |name, changes| {
        let mut own = kustomization(name, "./", changes);
        own["spec"]["sourceRef"]["name"] = "other".into();
        own
    };
    let elsewhere = json!({"serviceAccountName": "a", "chart": {"spec": {"sourceRef": {"namespace": "flux-system"}}}});
    let mut binding = object("rbac.authorization.k8s.io/v1", "RoleBinding", "open", "a");
    binding["subjects"] = json!([{"kind": "ServiceAccount", "name": "default"}]);
    let objects = [
        other("a", json!({})),
        release("shop", "db", elsewhere),
        other("b", json!({"serviceAccountName": "a"})),
        release("open", "db", json!({})),
        binding,
    ];
    let fleet = with_apps("{}", &objects);
    fleet.write(
        &format!("{APPS}/base/kustomization.yaml"),
        "resources: ['https://example.com/a.git//b']",
    );
    assert_eq!(verdict(&fleet), NONE);
    assert_eq!(
        verdict(fleet.set("flux: {multitenant: true}")),
        ["lockdown 0.yaml", "lockdown 1.yaml", "lockdown kustomization.yaml"]
    );
}

#[test]
fn no_built_secret_is_in_clear() {
    let plugin = "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: db, namespace: shop}, literals: [password=hunter2-hunter2]}";
    let fleet = Fleet::new("{}");
    fleet
        .write(&format!("{APPS}/db/kustomization.yaml"), "generators: [db.yaml]")
        .write(&format!("{APPS}/db/db.yaml"), plugin);
    assert_eq!(verdict(&fleet), ["clear-secret db.yaml"]);
    assert!(!fleet.check().fails().stderr.contains("hunter2"));
    fleet.set("allow: {clear-secret: [profiles/edge-01/apps/db/db.yaml]}").render();
    assert!(!fleet.check().succeeds().stdout.contains("no longer needs"));
    let other = plugin.replace("hunter2", "other").replace("db", "cache");
    fleet.write(&format!("{APPS}/cache/kustomization.yaml"), "generators: [cache.yaml]\n");
    assert_eq!(
        verdict(fleet.write(&format!("{APPS}/cache/cache.yaml"), other)),
        ["clear-secret cache.yaml"]
    );

    let filled = secret("shop", "db", json!({"password": "${word}", "cluster": "${cluster}"}));
    let fleet = with_apps("{vars: {word: hunter2-hunter2}, flux: {substitute: true}}", &[filled]);
    assert_eq!(verdict(&fleet), ["clear-secret 0.yaml"]);
}

#[test]
fn a_release_behind_a_kustomization_of_the_users_has_no_password_in_clear() {
    let with = |password: &str| {
        release("shop", "db", json!({"values": {"users": [{"password": password}]}}))
    };
    let fleet = with_apps("{}", &[kustomization("team", "./team", json!({}))]);
    let fleet = fleet.in_checkout();
    assert_eq!(verdict(fleet.put("team/db.yaml", &with("${password}"))), NONE);
    assert_eq!(verdict(fleet.put("team/db.yaml", &with("hunter2"))), ["clear-secret db.yaml"]);
    let stderr = fleet.check().fails_with("`users[0].password`").stderr;
    assert!(!stderr.contains("hunter2"));

    fleet.put("team/db.yaml", &with("")).put("team/patch.yaml", &with("hunter2"));
    fleet.write("team/kustomization.yaml", "{resources: [db.yaml], patches: [{path: patch.yaml}]}");
    assert_eq!(verdict(&fleet), ["clear-secret patch.yaml"]);
    assert_eq!(verdict(fleet.set("allow: {clear-secret: [../team/patch.yaml]}")), NONE);
}

#[test]
fn a_kustomization_of_the_users_can_decrypt_its_secrets() {
    let fleet = Fleet::new("clusters: [a, b]").in_checkout().rendered();
    let team = "fleet/profiles/a/apps/team.yaml";
    let db = secret("shop", "db", json!({"password": "hunter2-hunter2"}));
    fleet
        .put_sealed("team/db.yaml", "a", &db)
        .put(team, &kustomization("team", "./team", json!({})));
    assert_eq!(verdict(&fleet), ["invalid-secret db.yaml"]);
    let decryption =
        json!({"decryption": {"provider": "sops", "secretRef": {"name": "fleet-age"}}});
    assert_eq!(verdict(fleet.put(team, &kustomization("team", "./team", decryption))), NONE);
    assert_eq!(verdict(fleet.put_sealed("team/db.yaml", "b", &db)), ["invalid-secret db.yaml"]);
}

#[test]
fn no_value_changes_by_accident() {
    let with = |value: &str| {
        let mut object = workload("a");
        object["data"] = json!({"k": value});
        with_apps("{vars: {zip: '0123'}, flux: {substitute: true}}", &[object])
    };
    assert_eq!(verdict(&with("echo $$ > pid")), ["lost-dollar 0.yaml"]);
    assert_eq!(verdict(&with("echo $$$$ $${HOME} $HOME x${zip}")), NONE);
    // The render sees it in a plain folder, and leaves any other to `check`.
    let fleet = with("${zip}");
    assert_eq!(fleet.refusal().codes(), ["changed-value"]);
    fleet.write(&format!("{APPS}/kustomization.yaml"), "{resources: [0.yaml], namespace: default}");
    assert_eq!(verdict(&fleet), ["changed-value 0.yaml"]);

    let typed = json!({"sourceRef": {"name": "other"}, "postBuild": {"substitute": {"a": 3, "b": "3", "c": "1.2.3"}}});
    assert_eq!(
        verdict(&with_apps("{}", &[kustomization("a", "./", typed)])),
        ["changed-value 0.yaml"]
    );
}

#[test]
fn variables_count_as_kustomize_leaves_them() {
    let fleet = Fleet::new("flux: {substitute: true}");
    let file = format!("{APPS}/jobs/kustomization.yaml");
    fleet.write(&format!("{APPS}/jobs/tidy.sh"), "ls \"${WORK}/cache\"\n");
    fleet.write(&file, "namespace: default\nconfigMapGenerator: [{name: a, files: [tidy.sh]}]\n");
    assert_eq!(verdict(&fleet), ["unknown-variable tidy.sh"]);
    fleet.write(
        &file,
        fleet.read(&file) + "commonAnnotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}",
    );
    assert_eq!(verdict(&fleet), NONE);
}
