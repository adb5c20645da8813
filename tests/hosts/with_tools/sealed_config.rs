//! A sealed config under kustomize: its errors, overlays and transformers.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, carried_by, sealed_auth};
use crate::support::keys::AgeKey;
use crate::support::objects::{dependencies, login};
use crate::support::repo::Repo;
use crate::support::servers::certificates::Certificate;
use crate::support::yaml::{self, text};

fn carried(built: &[Value], step: &str) -> Value {
    carried_by(yaml::find(built, "Kustomization", step)).remove(0)
}

#[test]
fn whatever_is_missing_or_outdated_names_seal() {
    let fleet = Fleet::generator(sealed_auth());
    let fails = || {
        fleet
            .kustomize_build(".")
            .fails()
            .errors()
            .iter()
            .map(|error| error.remedy().contains("bootstrap-cluster seal"))
            .collect::<Vec<_>>()
    };
    assert_eq!(fails(), [true, true]);
    fleet.put("git.yaml", &login()).seal_config(&["git.yaml"]).succeeds();
    assert_eq!(fleet.kustomize_build(".").succeeds().findings().len(), 0);

    fleet.set("cluster: {keyGeneration: 2}");
    assert_eq!(fails(), [true]);
    fleet.set(json!({"cluster": null, "hub": {"recipients": [AgeKey::generate().recipient]}}));
    let errors = fleet.kustomize_build(".").fails().errors();
    assert!(
        errors.len() == 2
            && errors.iter().all(|error| error.remedy().contains("bootstrap-cluster rekey")),
        "{errors:#?}"
    );
}

#[test]
fn the_default_delivery_warns_and_names_inline() {
    let fleet = Fleet::generator("delivery: null");
    fleet
        .kustomize_build(".")
        .succeeds()
        .finding("warning", "", "spec.delivery")
        .assert_remedy_has("delivery: inline");
    assert_eq!(fleet.set("delivery: folders").kustomize_build(".").succeeds().findings().len(), 0);
}

#[test]
fn a_built_kubeconfig_is_kept_in_the_config_too() {
    let fleet = Fleet::generator("kubeconfigs: [{server: 'https://edge.example.com'}]");
    let authority = Certificate::authority("ca");
    fleet.put_ca(&authority).put_client(&authority.issue_client("admin", &[]));
    let files = ["edge-ca.yaml", "edge-client-certificate.yaml"];
    fleet.seal_config(&files).succeeds();
    let server = || {
        let secret = carried(&fleet.built(), "edge-kubeconfigs-edge-kubeconfig");
        let kubeconfig = yaml::document(text(
            &fleet.hub_key.decrypt(&secret.to_string())["stringData"]["value"],
        ));
        kubeconfig["clusters"][0]["cluster"]["server"].clone()
    };
    assert_eq!(server(), "https://edge.example.com");

    fleet
        .set("kubeconfigs: [{server: 'https://new.example.com'}]")
        .kustomize_build(".")
        .fails_with("bootstrap-cluster seal");
    fleet.seal_config(&files).succeeds();
    assert_eq!(server(), "https://new.example.com");
}

#[test]
fn an_overlay_is_sealed_without_its_base() {
    let repo = Repo::empty();
    repo.copy_testdata("kustomize", ".");
    let patch = "stores/config/clusters.yaml";
    let before = repo.snapshot();
    repo.replace(patch, "  - name: store-003\n", "  - name: store-003\n  - name: store-004\n");
    repo.kustomize_build("stores").fails_with("bootstrap-cluster seal");

    let output = repo.seal(&[patch]).succeeds();
    assert!(output.stdout.starts_with("added store-004 in spec.generated\nUpdated"), "{output:?}");
    assert_eq!(output.stderr, "");
    assert_eq!(repo.snapshot().changed_since(&before), [patch]);
    let built = yaml::documents(&repo.kustomize_build("stores").succeeds().stdout);
    let key = carried(&built, "retail-store-004-secrets-fleet-age");
    assert_eq!(
        key["stringData"],
        repo.document(patch)["spec"]["generated"]["store-004"][0]["stringData"]
    );
}

#[test]
fn the_configurations_file_keeps_references_right() {
    let repo = Repo::empty();
    repo.copy_testdata("kustomize", ".");
    let dangling = |folder: &str| {
        let built = yaml::documents(&repo.kustomize_build(folder).succeeds().stdout);
        let references = built.iter().flat_map(|object| {
            dependencies(&object["spec"])
                .into_iter()
                .chain(object["spec"]["sourceRef"]["name"].as_str())
        });
        references
            .filter(|name| built.iter().all(|object| object["metadata"]["name"] != *name))
            .count()
    };
    assert_eq!((dangling("edge-01"), dangling("stores")), (0, 0));
    repo.replace("stores/kustomization.yaml", "components:\n- ../references\n", "");
    assert!(dangling("stores") > 0);
}

#[test]
fn an_overlays_key_is_never_mixed_with_the_bases() {
    let fleet = Fleet::generator("{}");
    let other = AgeKey::generate();
    let keys = format!("{}\n{}", fleet.hub_key.identity, other.identity);
    let seal = |file| fleet.seal(&[file]).env("SOPS_AGE_KEY", &keys).succeeds();
    let mut patch = fleet.document("bootstrap.yaml");
    patch["spec"] = json!({"hub": {"recipients": [other.recipient]}});
    fleet
        .write("base/b.yaml", fleet.read("bootstrap.yaml"))
        .write("base/kustomization.yaml", "resources: [b.yaml]\n");
    fleet
        .put("own/p.yaml", &patch)
        .write("own/kustomization.yaml", "{resources: [../base], patches: [{path: p.yaml}]}\n");
    fleet.write("kustomization.yaml", "generators: [own]\n");
    seal("base/b.yaml");
    seal("own/p.yaml");

    fleet.replace("base/b.yaml", "\nspec:\n", "\nspec:\n  cluster: {keyGeneration: 2}\n");
    seal("base/b.yaml");
    seal("own/p.yaml");
    let key = other.decrypt(&carried(&fleet.built(), "edge-secrets-fleet-age").to_string());
    // One more than the base has, since the overlay has withdrawn the base's hub key.
    assert_eq!(key["stringData"].as_object().unwrap().len(), 3);
}

#[test]
fn a_secret_that_is_only_partly_encrypted_is_not_put_into_the_config() {
    let fleet = Fleet::generator(sealed_auth());
    let flags = [
        "encrypt",
        "-i",
        "--encrypted-regex=^password$",
        "--age",
        &fleet.hub_key.recipient,
        "git.yaml",
    ];
    fleet.put("git.yaml", &login()).tool("sops").args(flags).succeeds();
    fleet.refusal_of(fleet.seal_config(&["git.yaml"])).assert_stderr_has("only some values");
}
