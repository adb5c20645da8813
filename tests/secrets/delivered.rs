//! `secrets`, their secret sources, and the user's own Secrets in profiles.

use serde_json::{Value, json};

use crate::support::fleet::at_root::KEY_FILE;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{dependencies, local_config, merge, password, secret};
use crate::support::yaml::{self};

const COPY: &str = "bootstrap/edge/secrets/shop_db.yaml";
const IN_PROFILE: &str = "profiles/edge/apps/token.yaml";

fn delivered(name: &str, namespace: &str, from: Value) -> Value {
    json!({"name": name, "namespace": namespace, "from": from})
}

fn with_sealed_db(password: &str) -> Fleet {
    let fleet =
        Fleet::at_root(json!({"secrets": [delivered("db", "shop", json!({"seal": "db"}))]}));
    fleet.put("db.yaml", &secret("default", "db", json!({"password": password})));
    fleet
}

#[test]
fn a_secret_is_sealed_in_place_and_delivered_after_its_namespace() {
    let password = password();
    let fleet = with_sealed_db(&password);
    fleet.render();

    assert_eq!(fleet.snapshot().files_containing(&password[6..22]), [""; 0]);
    for file in ["db.yaml", COPY] {
        assert_eq!(fleet.values(file, &fleet.hub_key)["password"], password);
    }
    assert_eq!(fleet.document(COPY)["metadata"]["namespace"], "shop");
    yaml::find(&fleet.objects("bootstrap/edge/namespaces"), "Namespace", "shop");
    assert_eq!(dependencies(&fleet.step("secrets")), ["edge-namespaces"]);
    assert_eq!(fleet.step("namespaces")["prune"], false);
    fleet.assert_up_to_date();
}

#[test]
fn one_step_copies_a_hub_secret_to_all_its_namespaces_and_never_decrypts() {
    let pull_secret = |namespace| {
        let mut entry = delivered("pull", namespace, json!({"copy": "registry"}));
        entry["type"] = "kubernetes.io/dockerconfigjson".into();
        entry
    };
    let fleet = Fleet::at_root(json!({"secrets": [pull_secret("shop"), pull_secret("default")]}));
    assert!(
        fleet
            .render()
            .stdout
            .contains("flux-system/registry, which is copied and needs the key `dockerconfigjson`")
    );

    let copies = fleet.objects("bootstrap/edge/copy-registry");
    assert_eq!(copies.len(), 2);
    for copy in copies {
        assert_eq!(copy["type"], "kubernetes.io/dockerconfigjson");
        assert!(
            yaml::text(&copy["stringData"][".dockerconfigjson"]).contains("${dockerconfigjson")
        );
    }
    assert_eq!(fleet.step("copy-registry")["decryption"], Value::Null);
    assert_eq!(fleet.objects("bootstrap/edge/namespaces").len(), 1, "`default` exists already");
}

const PULL_SECRET: &str = "secrets: [{name: pull, namespace: flux-system, from: {copy: pull}}]";

#[test]
fn a_listed_secret_waits_only_for_its_namespace_and_the_sync_for_everything() {
    let fleet = Fleet::new(
        "secrets:
        - {name: pull, namespace: flux-system, from: {copy: pull}}
        - {name: cloud, namespace: kube-system, from: {seal: cloud}}
        - {name: token, namespace: kube-system, from: {copy: token}}",
    );
    assert_eq!(
        fleet.put_secret("cloud", json!({"token": "a"})).after_render().steps(),
        [
            "flux",
            "namespaces",
            "secrets after namespaces",
            "copy-pull after namespaces",
            "copy-token",
            "sync after copy-pull, copy-token, secrets"
        ]
    );
}

#[test]
fn the_secrets_that_flux_reads_have_its_watch_label() {
    let fleet = Fleet::example(PULL_SECRET).rendered();
    let label = |secret: Value| secret["metadata"]["labels"]["reconcile.fluxcd.io/watch"].clone();
    assert_eq!(
        [label(fleet.open_secret("fleet-age")), label(fleet.generated("Secret", "fleet-auth"))],
        ["Enabled"; 2]
    );
    let commands = fleet.explain(CONFIG).succeeds().stdout;
    assert_eq!(
        commands.matches("create secret").count(),
        commands.matches("watch=Enabled").count()
    );
}

#[test]
fn a_delivered_secret_keeps_what_describes_it_and_not_what_manages_its_source() {
    let mut source = local_config(secret("", "db", json!({"token": "a"})));
    merge(
        &mut source,
        json!({
            "type": "kubernetes.io/service-account-token",
            "metadata": {
                "labels": {"tier": "source", "team": "shop", "kustomize.toolkit.fluxcd.io/name": "old"},
                "annotations": {"kubernetes.io/service-account.name": "shop", "kustomize.toolkit.fluxcd.io/ssa": "Ignore"},
            },
        }),
    );
    let fleet = Fleet::new(
        "secrets: [{name: db, namespace: shop, from: {seal: db}, labels: {tier: gold}, annotations: {note: 'a: b'}}]",
    );
    fleet.put("fleet/db.yaml", &source).after_render().assert_up_to_date();
    let mut copy = fleet.open_secret("db");
    assert_eq!(copy["type"], source["type"]);
    assert_eq!(copy["metadata"]["labels"], json!({"tier": "gold", "team": "shop"}));
    let annotations = copy["metadata"]["annotations"].as_object_mut().unwrap();
    annotations.retain(|key, _| !key.starts_with("bootstrap.fn") && !key.ends_with("/force"));
    assert_eq!(
        json!(annotations),
        json!({"note": "a: b", "kubernetes.io/service-account.name": "shop"})
    );

    source["metadata"]["annotations"] = json!({});
    fleet.put("fleet/db.yaml", &source).assert_refused(&[("from.seal", "service-account.name")]);
}

mod with_tools {
    use super::*;

    #[test]
    fn a_secret_source_edited_with_sops_reaches_every_copy_without_a_key() {
        let fleet = with_sealed_db(&password());
        fleet.set(json!({"clusters": [{"name": "edge"}, {"name": "other"}]})).render();

        let new = password();
        let edit = ["set", "db.yaml", r#"["stringData"]["password"]"#, &json!(new).to_string()];
        fleet.hub_key.sops().cwd(fleet.root()).args(edit).succeeds();

        let copies = [COPY, "bootstrap/other/secrets/shop_db.yaml"];
        assert_eq!(fleet.changes(), copies);
        for copy in copies {
            assert_eq!(fleet.values(copy, &fleet.hub_key)["password"], new);
        }
    }

    #[test]
    fn a_profile_secret_that_the_cluster_cannot_open_gets_a_command_that_fixes_it() {
        let fleet = Fleet::at_root(json!({})).rendered();
        let token = secret("default", "token", json!({"token": password()}));
        fleet.write(IN_PROFILE, fleet.hub_key.encrypt(&token.to_string()));
        let cluster_key = &fleet.cluster_keys(KEY_FILE)[0];
        assert!(!fleet.can_open(IN_PROFILE, cluster_key));

        let output = fleet.render();
        output.finding("warning", IN_PROFILE, "").assert_remedy_has("rekey");
        fleet.rekey().succeeds();
        assert_eq!(fleet.values(IN_PROFILE, cluster_key), token["stringData"]);
        fleet.assert_up_to_date();
    }

    #[test]
    fn a_secret_in_a_shared_profile_needs_the_key_of_every_cluster_that_attaches_it() {
        let fleet = Fleet::at_root(json!({
            "clusters": [{"name": "edge"}, {"name": "other"}],
            "flux": {"profiles": {"apps": [{"name": "shop", "path": "shared/shop"}]}},
        }))
        .rendered();
        let file = "shared/shop/token.yaml";
        let output = fleet
            .put_sealed(file, "edge", &secret("default", "token", json!({"token": password()})))
            .render();
        output.assert_stderr_has("cannot be decrypted by other,");
        fleet.rekey().succeeds();
        for cluster in ["edge", "other"] {
            let keys = fleet.cluster_keys(&format!("bootstrap/{cluster}/secrets/fleet-age.yaml"));
            assert!(fleet.can_open(file, &keys[0]), "{cluster}");
        }
    }

    #[test]
    fn a_profile_secret_in_clear_gets_a_command_that_seals_it() {
        let fleet = Fleet::at_root(json!({})).rendered();
        let token = secret("default", "token", json!({"token": password()}));
        let output = fleet.put(IN_PROFILE, &token).refusal();
        output.assert_stderr_has("is in clear");
        assert_eq!(fleet.run_sops_commands(&output, &fleet.hub_key), 1);
        for key in [&fleet.hub_key, &fleet.cluster_keys(KEY_FILE)[0]] {
            assert_eq!(fleet.values(IN_PROFILE, key), token["stringData"]);
        }
        fleet.assert_up_to_date();
    }

    #[test]
    fn a_sealed_profile_secret_on_a_cluster_without_a_key_gets_a_warning() {
        let fleet = Fleet::at_root(json!({"cluster": {"key": "none"}}));
        let token = secret("default", "token", json!({"token": password()}));
        fleet.write(IN_PROFILE, fleet.hub_key.encrypt(&token.to_string()));
        fleet.render().assert_stderr_has("edge has no key to decrypt it");
    }

    #[test]
    fn flux_fails_the_build_if_any_copied_key_is_missing_or_empty() {
        let key =
            json!({"copy": "key", "recipient": crate::support::keys::AgeKey::generate().recipient});
        let fleet = Fleet::example(json!({"cluster": {"key": key}})).rendered();
        let substitute = |step: &str, variables: &[(&str, &str)]| {
            let mut flux = fleet.tool("flux").arg("envsubst").stdin(
                fleet.read(&format!("fleet/bootstrap/edge-01/{step}/secret.yaml")).replace('"', ""),
            );
            let fixed = fleet.step(step)["postBuild"]["substitute"].take();
            for (name, value) in fixed
                .as_object()
                .unwrap()
                .iter()
                .map(|(name, value)| (&**name, yaml::text(value)))
                .chain(variables.iter().copied())
            {
                flux = flux.env(name, value);
            }
            serde_yaml::from_str::<Value>(&flux.succeeds().stdout)
                .map(|mut secret| secret["stringData"].take())
        };
        let both = [("username", "a"), ("password", "']")];
        assert_eq!(substitute("copy-fleet-git", &both).unwrap(), Value::from_iter(both));
        for variables in [&both[..1], &both[1..], &[], &[both[0], ("password", "")]] {
            assert!(substitute("copy-fleet-git", variables).is_err(), "{variables:?}");
        }
        assert!(substitute("copy-key", &[]).is_err());
    }

    #[test]
    fn an_annotation_on_a_copied_secret_is_not_substituted() {
        let fleet = Fleet::new("secrets: [{name: a, namespace: b, from: {copy: c}, annotations: {note: '${password} $x'}}]").rendered();
        let built = fleet.flux_build("copy-c", &[("username", "u"), ("password", "p")]);
        assert_eq!(built[0]["metadata"]["annotations"]["note"], "${password} $x");
    }
}
