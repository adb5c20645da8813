//! `secrets`, their secret sources, and the user's own Secrets in profiles.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::KEY_FILE;
use crate::support::objects::{dependencies, password, secret};
use crate::support::yaml;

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

#[test]
fn what_cannot_be_delivered_is_refused_all_at_once() {
    let mut certificate = delivered("tls", "shop", json!({"copy": "tls"}));
    certificate["type"] = "kubernetes.io/tls".into();
    Fleet::at_root(json!({"secrets": [
        certificate,
        delivered("dotted", "shop", json!({"copy": "a", "keys": ["api.token"]})),
        delivered("both", "shop", json!({"copy": "a", "seal": "a"})),
        delivered("missing", "shop", json!({"seal": "nowhere"})),
        delivered("fleet-age", "flux-system", json!({"copy": "a"})),
    ]}))
    .refusal()
    .assert_stderr_has("spec.secrets[0].from.copy")
    .assert_stderr_has("spec.secrets[1].from.keys")
    .assert_stderr_has("spec.secrets[2].from")
    .assert_stderr_has("spec.secrets[3].from.seal")
    .assert_stderr_has("spec.secrets[4]");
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
}
