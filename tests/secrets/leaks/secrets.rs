//! Secrets in clear, in each form and place.

use serde_json::{Value, json};

use super::{VALUE, clear_secret, fleet, utf16};
use crate::support::fleet::Fleet;
use crate::support::objects::{CERTIFICATE, annotated, local_config, object, secret, to_yaml};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const CIPHERTEXT: &str = "ENC[AES256_GCM,data:YQ==,type:str]";

fn db() -> Value {
    secret("shop", "db", json!({"password": VALUE}))
}

fn sealed(values: Value, regex: &str) -> Value {
    let mut sealed = secret("shop", "db", values);
    sealed["sops"] = json!({"encrypted_regex": regex, "kms": [{"arn": "a"}]});
    sealed
}

#[test]
fn a_secret_is_found_wherever_it_is_until_git_ignores_it_or_the_config_allows_it() {
    for (path, file) in [
        ("fleet/db.yaml", "db.yaml"),
        ("fleet/secrets/old/db.yml", "secrets/old/db.yml"),
        ("fleet/db.yaml.orig", "db.yaml.orig"),
        ("fleet/hidden/db.yaml", "hidden/db.yaml"),
        ("fleet/profiles/edge-01/apps/db.yaml", "profiles/edge-01/apps/db.yaml"),
        ("apps/unlisted/db.yaml", "../apps/unlisted/db.yaml"),
    ] {
        let fleet = fleet();
        fleet.write("fleet/.krmignore", "hidden/\n").write(path, clear_secret());
        fleet.assert_leak_in(file);
        fleet.write(".gitignore", "db.y*\n").render();
        fleet.remove(".gitignore").set(json!({"allow": {"clear-secret": [file]}})).render();
        fleet.assert_up_to_date();
    }
}

#[test]
fn a_secret_is_found_in_each_form() {
    let mut encoded = object("v1", "Secret", "shop", "db");
    encoded["data"] = json!({"password": "aHVudGVyMg=="});
    let mut wrapper = object("v1", "ConfigMap", "shop", "addons");
    wrapper["data"] = json!({"db.yaml": clear_secret()});
    let all = "^stringData$";
    let beside = to_yaml(&sealed(json!({"a": CIPHERTEXT}), all)).replace("name: db", "name: a");
    let forms = [
        to_yaml(&encoded),
        to_yaml(&local_config(db())),
        db().to_string(),
        to_yaml(&json!({"apiVersion": "v1", "kind": "List", "items": [db()]})),
        to_yaml(&wrapper),
        format!("{beside}---\n{}", clear_secret()),
        to_yaml(&sealed(json!({"a": CIPHERTEXT, "password": VALUE}), all)),
        to_yaml(&sealed(json!({"a": CIPHERTEXT, "password": VALUE}), "^a$")),
        to_yaml(&annotated(sealed(json!({"a": CIPHERTEXT}), all), LAST_APPLIED, &db().to_string())),
        to_yaml(&annotated(sealed(json!({"a": CIPHERTEXT}), all), LAST_APPLIED, VALUE)),
    ];
    for form in forms.iter().map(|text| text.clone().into_bytes()).chain([utf16(&clear_secret())]) {
        for file in ["db.yaml", "profiles/edge-01/apps/db.yaml"] {
            fleet().write(&format!("fleet/{file}"), &form).assert_leak_in(file);
        }
    }
    let broken = format!("a: [\n---\n{}", clear_secret());
    fleet().write("apps/db.yaml", broken).assert_leak_in("../apps/db.yaml");
}

#[test]
fn a_secret_is_found_through_bases_patches_and_generators() {
    let operations = json!([{"op": "add", "path": "/stringData/password", "value": VALUE}]);
    let target = json!({"kind": "Secret", "name": "db"});
    let generator =
        |field: &str, entry: &str| json!({"secretGenerator": [{"name": "a", field: [entry]}]});
    let dotenv = format!("PASSWORD={VALUE}\n");
    let half_sealed = format!("A={CIPHERTEXT}\n{dotenv}sops_kms__list_0__map_arn=a\n");
    for (kustomization, file, content) in [
        (json!({"resources": ["../base/db.yaml"]}), "base/db.yaml", clear_secret()),
        (json!({"patches": [{"path": "../base/db.yaml"}]}), "base/db.yaml", clear_secret()),
        (
            json!({"patches": [{"path": "a.json", "target": target}]}),
            "apps/a.json",
            operations.to_string(),
        ),
        (generator("envs", "../db.env"), "db.env", dotenv.clone()),
        (generator("envs", "db.env"), "apps/db.env", half_sealed),
        (generator("files", "key=db.txt"), "apps/db.txt", VALUE.to_owned()),
    ] {
        let fleet = fleet();
        fleet.put("apps/kustomization.yaml", &kustomization).write(file, content);
        fleet.assert_leak_in(&format!("../{file}"));
    }
    for kustomization in [
        generator("literals", dotenv.trim()),
        json!({"patches": [{"patch": clear_secret()}]}),
        json!({"patches": [{"patch": to_yaml(&operations), "target": target}]}),
    ] {
        let fleet = fleet();
        fleet.put("fleet/unsynced/kustomization.yaml", &kustomization);
        fleet.assert_leak_in("unsynced/kustomization.yaml");
    }
    let fleet = fleet();
    fleet.put("fleet/a/kustomization.yaml", &generator("files", "store.jks"));
    fleet.write("fleet/a/store.jks", [0xfe, 0xed, 0, 2]).assert_leak_in("a/store.jks");
}

#[test]
fn what_holds_no_secret_passes() {
    let fleet = fleet();
    let harmless = [
        json!({}),
        json!({"password": ""}),
        json!({"ca.crt": CERTIFICATE, "known_hosts": "example.com ssh-ed25519 AAAAC3"}),
        json!({"type": "helm", "url": "ghcr.io/acme/charts", "enableOCI": "true"}),
        json!({"username": "shop", "password": "${DB_PASSWORD}"}),
    ];
    for (number, values) in harmless.into_iter().enumerate() {
        let secret = secret("shop", &format!("a{number}"), values);
        let secret = annotated(secret.clone(), LAST_APPLIED, &secret.to_string());
        fleet.put(&format!("fleet/profiles/edge-01/apps/a{number}.yaml"), &secret);
    }
    let template =
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\ndata:\n  a: {{ .Values.a }}\n";
    let generator = "secretGenerator: [{name: a, literals: [username=shop], files: [ca.crt]}]\n";
    fleet
        .write("fleet/chart/templates/secret.yaml", template)
        .write(
            "fleet/README.md",
            format!("Like this:\n\n```yaml\n---\n{}---\n```\n", clear_secret()),
        )
        .write("apps/kustomization.yaml", generator)
        .write("apps/ca.crt", CERTIFICATE)
        .write("elsewhere/db.yaml", clear_secret());
    assert_eq!(fleet.render().stderr, "");
}

#[test]
fn the_generated_files_of_a_cluster_that_no_config_names_pass() {
    for delivery in ["folders", "inline"] {
        let fleet = Fleet::example(json!({
            "delivery": delivery,
            "fleet": {"proxy": {"address": "http://proxy.example.com:3128"}},
            "flux": {},
            "argocd": {"repositories": [{"name": "a", "url": "https://git.example.com/a.git"}]},
            "clusters": [{"name": "edge-01"}, {"name": "edge-02"}],
        }))
        .rendered();
        let output = fleet.set(json!({"clusters": [{"name": "edge-01"}]})).render();
        assert_eq!(output.codes(), ["forgotten-cluster"], "{delivery}");
    }
}

#[test]
fn a_folder_that_many_clusters_sync_gets_one_error() {
    let clusters = Vec::from_iter((0..40).map(|number| json!({"name": format!("edge-{number}")})));
    let fleet = fleet();
    fleet.set(json!({"clusters": clusters}));
    fleet.write("apps/kustomization.yaml", "resources: [db.yaml]\n");
    fleet.write("apps/db.yaml", clear_secret()).assert_leak_in("../apps/db.yaml");
}

#[test]
fn a_secret_source_that_cannot_be_sealed_gets_only_the_error_that_says_why() {
    let fleet = Fleet::new(json!({"fleet": {"auth": {"seal": "git"}}}));
    fleet.put_secret("git", json!({"password": 1234}));
    assert_eq!(fleet.refusal().codes(), ["invalid-secret"]);
}

#[test]
fn a_package_inside_another_answers_for_its_own_files() {
    let fleet = Fleet::at_root(json!({"hub": {"resources": []}})).in_checkout();
    let mut inner = fleet.document("bootstrap.yaml");
    inner["metadata"]["name"] = "inner".into();
    inner["spec"]["fleet"]["path"] = "inner".into();
    inner["spec"]["allow"] = json!({"clear-secret": ["db.yaml"]});
    fleet.put("inner/bootstrap.yaml", &inner).write("inner/db.yaml", clear_secret()).render();
    fleet.assert_up_to_date();
}

mod with_tools {
    use super::*;

    #[test]
    fn the_printed_command_works_before_the_first_render_has_written_a_key() {
        let fleet = fleet();
        let file = "fleet/profiles/edge-01/apps/db.yaml";
        let output = fleet.write(file, clear_secret()).refusal();
        assert_eq!(fleet.run_sops_commands(&output, &fleet.hub_key), 1);
        fleet.render();
        assert_eq!(fleet.values(file, &fleet.hub_key)["password"], VALUE);
    }

    #[test]
    fn the_printed_commands_seal_for_the_cluster() {
        let fleet = fleet().rendered();
        let kustomization = "resources: [db.yaml]\nsecretGenerator: [{name: a, envs: [a.env]}]\n";
        fleet.write("apps/kustomization.yaml", kustomization);
        fleet.write("apps/db.yaml", clear_secret()).write("apps/a.env", format!("A={VALUE}\n"));
        assert_eq!(fleet.run_sops_commands(&fleet.refusal(), &fleet.hub_key), 2);
        fleet.assert_up_to_date();
        for file in ["apps/db.yaml", "apps/a.env"] {
            let opened = fleet.cluster_key().sops().arg("decrypt").arg(fleet.path(file)).succeeds();
            assert!(opened.stdout.contains(VALUE));
        }
    }
}

#[test]
fn a_password_in_a_helmrelease_of_the_users_is_refused() {
    let release = |password: &str| {
        let mut release = object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "shop", "db");
        release["spec"] = json!({"values": {"auth": {"adminPassword": password}}});
        release
    };
    let fleet = fleet();
    let file = "fleet/profiles/edge-01/apps/db.yaml";
    fleet.put(file, &release(VALUE)).assert_leak_in("profiles/edge-01/apps/db.yaml");
    fleet.put(file, &release("${PASSWORD}")).render();
}

#[test]
fn a_misspelt_section_is_in_clear_too() {
    let fleet = Fleet::new("{}");
    let text = "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringdata: {password: hunter2-hunter2}}";
    assert_eq!(
        fleet.write("fleet/profiles/edge-01/apps/db.yaml", text).refusal().codes(),
        ["clear-secret"]
    );
}
