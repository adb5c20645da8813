//! `flux.sources`, `flux.profiles` and `flux.kustomizations`.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::objects::{dependencies, password, secret};

const PLATFORM: &str = "https://git.example.com/acme/platform.git";

fn entry(name: &str, after: &[&str]) -> Value {
    json!({"name": name, "path": format!("shared/{name}"), "dependsOn": after})
}

fn with_kustomizations(entries: &[Value]) -> Fleet {
    Fleet::at_root(json!({"flux": {"kustomizations": entries}}))
}

#[test]
fn each_source_is_a_git_repository_whose_credentials_arrive_before_the_sync() {
    let fleet = Fleet::at_root(json!({"flux": {"sources": [
        {"name": "public", "url": PLATFORM},
        {"name": "copied", "url": PLATFORM, "branch": "stable", "auth": {"copy": "platform-git"}},
        {"name": "sealed", "url": "ssh://git@git.example.com/acme/a.git", "tag": "v1", "auth": {"seal": "deploy-key"}},
    ]}}));
    let values = json!({"identity": format!("{}\nline two\n", password()), "known_hosts": "host"});
    fleet.put("deploy-key.yaml", &secret("default", "deploy-key", values.clone())).render();

    let source = |name| fleet.spec("clusters/edge", "GitRepository", name);
    assert_eq!(source("fleet-public")["url"], PLATFORM);
    assert_eq!(source("fleet-public")["ref"], json!({"branch": "main"}));
    assert_eq!(source("fleet-public")["secretRef"], Value::Null);
    assert_eq!(source("fleet-copied")["ref"], json!({"branch": "stable"}));
    assert_eq!(source("fleet-copied")["secretRef"]["name"], "fleet-copied-auth");
    assert_eq!(source("fleet-sealed")["ref"], json!({"tag": "v1"}));
    assert_eq!(
        fleet.values("bootstrap/edge/secrets/fleet-sealed-auth.yaml", &fleet.hub_key),
        values
    );
    assert_eq!(dependencies(&fleet.step("sync")), ["edge-secrets", "edge-copy-platform-git"]);
    fleet.assert_up_to_date();
}

#[test]
fn each_kind_of_profile_waits_for_all_of_the_kind_before() {
    let fleet = Fleet::at_root(json!({"flux": {"profiles": {
        "infra-controllers": [{"name": "ingress", "path": "shared/ingress"}],
        "managed-resources": [{"name": "dns", "path": "shared/dns"}],
        "apps": [{"name": "shop", "path": "shared/shop"}],
    }}}))
    .rendered();
    let expected: [(&str, &[&str]); 6] = [
        ("infra-controllers", &[]),
        ("infra-controllers-ingress", &[]),
        ("infra-configs", &["fleet-infra-controllers", "fleet-infra-controllers-ingress"]),
        ("managed-resources-dns", &["fleet-infra-configs"]),
        ("apps", &["fleet-managed-resources", "fleet-managed-resources-dns"]),
        ("apps-shop", &["fleet-managed-resources", "fleet-managed-resources-dns"]),
    ];
    for (name, after) in expected {
        assert_eq!(
            dependencies(&fleet.synced(&format!("fleet-{name}"))),
            [&["fleet"], after].concat(),
            "{name}"
        );
    }
}

#[test]
fn only_a_path_in_the_fleet_repository_gets_the_package_path_in_front() {
    let fleet = Fleet::at_root(json!({"fleet": {"path": "gitops/fleet"}, "flux": {
        "sources": [{"name": "platform", "url": PLATFORM}],
        "profiles": {"apps": [
            {"name": "near", "path": "shared/near"},
            {"name": "far", "path": "apps/{cluster}", "source": "platform"},
        ]},
    }}))
    .rendered();
    let near = fleet.synced("fleet-apps-near");
    let far = fleet.synced("fleet-apps-far");
    assert_eq!(
        [&near["sourceRef"]["name"], &near["path"]],
        ["fleet", "./gitops/fleet/shared/near"]
    );
    assert_eq!([&far["sourceRef"]["name"], &far["path"]], ["fleet-platform", "./apps/edge"]);
}

#[test]
fn attaching_and_detaching_change_only_that_clusters_files() {
    let with_profiles = |profiles: Value| {
        let overrides = json!({"flux": {"profiles": {"infra-configs": profiles}}});
        json!({"clusters": [{"name": "edge", "overrides": overrides}, {"name": "other"}]})
    };
    let fleet = Fleet::at_root(with_profiles(json!([]))).rendered();
    let before = fleet.snapshot();
    let touched = [
        "clusters/edge/infra-configs-dns.yaml",
        "clusters/edge/managed-resources.yaml",
        "profiles/_shared/shared/dns/.sops.yaml",
    ];

    fleet.set(with_profiles(json!([{"name": "dns", "path": "shared/dns"}])));
    assert_eq!(fleet.changes(), touched);
    assert_eq!(fleet.set(with_profiles(json!([]))).changes(), touched);
    assert_eq!(fleet.snapshot(), before);
}

#[test]
fn a_kustomization_gets_its_fields_or_their_defaults() {
    let fleet = with_kustomizations(&[
        entry("plain", &[]),
        json!({
            "name": "tuned", "path": "shared/tuned", "dependsOn": ["plain", "apps"], "interval": "1h",
            "prune": false, "force": true, "wait": false, "targetNamespace": "shop",
        }),
    ]);
    fleet.render();
    let fields = |name| {
        let spec = fleet.synced(name);
        json!(["interval", "prune", "force", "wait", "targetNamespace"].map(|field| &spec[field]))
    };
    assert_eq!(fields("fleet-plain"), json!(["10m", true, null, true, null]));
    assert_eq!(fields("fleet-tuned"), json!(["1h", false, true, null, "shop"]));
    assert_eq!(dependencies(&fleet.synced("fleet-tuned")), ["fleet", "fleet-plain", "fleet-apps"]);
}

#[test]
fn a_path_that_would_sync_generated_files_or_leave_the_package_is_refused() {
    for path in [".", "./", "hub", "hub/", "./bootstrap/edge/secrets", "clusters/edge", "../up"] {
        with_kustomizations(&[json!({"name": "wide", "path": path})])
            .refusal()
            .assert_stderr_has("spec.flux.kustomizations[0].path");
    }
}
