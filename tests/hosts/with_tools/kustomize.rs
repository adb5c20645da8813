//! The function as a kustomize generator and transformer.

use serde_json::{Value, json};

use crate::hosts::expected::{comparable, expected_in, names};
use crate::support::command::Cmd;
use crate::support::fleet::{CONFIG, Fleet, KEY_FILE, example_config, sealed_auth};
use crate::support::keys::AgeKey;
use crate::support::objects::{PASSWORD, config_map, login, merge, secret, to_yaml};
use crate::support::repo::Repo;
use crate::support::yaml;

const ROLES: [&str; 2] = ["generators", "transformers"];

fn build(fleet: &Fleet, role: &str, changes: Value, resources: &[Value]) -> Cmd {
    let mut plugin = example_config(&fleet.hub_key, changes);
    plugin["metadata"]["annotations"]["config.kubernetes.io/function"] =
        "exec: {path: bootstrap-cluster}".into();
    fleet.put("overlay/bootstrap.yaml", &plugin);
    fleet.write(
        "overlay/resources.yaml",
        resources.iter().map(to_yaml).collect::<Vec<_>>().join("---\n"),
    );
    let files = Vec::from_iter((!resources.is_empty()).then_some("resources.yaml"));
    fleet.put("overlay/kustomization.yaml", &json!({"resources": files, role: ["bootstrap.yaml"]}));
    fleet.kustomize_build("overlay")
}

fn sealed(fleet: &Fleet, secret: &Value) -> Value {
    yaml::document(&fleet.hub_key.encrypt(&to_yaml(secret)))
}

#[test]
fn each_role_builds_each_part_of_the_example_reproducibly() {
    let fleet = Fleet::example(json!({}));
    for (part, folder) in [
        (Value::Null, "hub/"),
        (json!("hub"), "hub/"),
        (json!("cluster"), "clusters/"),
        (json!("step/copy-fleet-git"), "bootstrap/edge-01/copy-fleet-git/"),
        (json!("step/sync"), "bootstrap/edge-01/sync/"),
    ] {
        for role in ROLES {
            let built = build(&fleet, role, json!({"part": part}), &[]).succeeds().stdout;
            assert_eq!(comparable(&built), expected_in(folder), "{part} from {role}");
            assert_eq!(fleet.kustomize_build("overlay").succeeds().stdout, built);
        }
    }
}

#[test]
fn the_step_secrets_comes_from_a_key_that_arrives_sealed() {
    let fleet = Fleet::example(json!({}));
    let key = AgeKey::generate();
    let input = sealed(&fleet, &secret("", "edge-key", json!({"age.agekey": key.identity})));
    let by_item = json!({"part": "step/secrets", "cluster": {"key": {"seal": "edge-key", "recipient": key.recipient}}});
    let mut inline = by_item.clone();
    inline["sealed"] = json!([input]);
    for role in ROLES {
        let built = build(&fleet, role, inline.clone(), &[]).succeeds().stdout;
        let mut expected = expected_in("bootstrap/edge-01/secrets/");
        // Only a generated key is kept from replacing another.
        merge(
            &mut expected[1],
            json!({"metadata": {"annotations": {"kustomize.toolkit.fluxcd.io/ssa": null}}}),
        );
        assert_eq!(comparable(&built), expected);
        let copy = yaml::find(&yaml::documents(&built), "Secret", "fleet-age").to_string();
        assert_eq!(fleet.hub_key.decrypt(&copy)["stringData"]["age.agekey"], key.identity);
        assert_eq!(fleet.kustomize_build("overlay").succeeds().stdout, built);
    }
    let built = build(&fleet, "transformers", by_item.clone(), std::slice::from_ref(&input));
    let built = yaml::documents(&built.succeeds().stdout);
    let copy = fleet.hub_key.decrypt(&yaml::find(&built, "Secret", "fleet-age").to_string());
    assert_eq!(copy["stringData"]["age.agekey"], key.identity);
    build(&fleet, "generators", by_item, &[input]).fails().assert_stderr_has("spec.sealed");
}

#[test]
fn a_secret_source_marked_as_local_config_stays_out_of_the_build() {
    let fleet = Fleet::example(json!({}));
    let mut input = login();
    input["metadata"]["annotations"] = json!({"config.kubernetes.io/local-config": "true"});
    let mut changes = sealed_auth();
    merge(&mut changes, json!({"part": "step/secrets", "cluster": {"key": "none"}}));
    let built = build(&fleet, "transformers", changes, &[sealed(&fleet, &input)]).succeeds().stdout;
    assert_eq!(names(&comparable(&built)), ["Namespace/flux-system", "Secret/fleet-auth"]);
    let copy = yaml::find(&yaml::documents(&built), "Secret", "fleet-auth").to_string();
    assert_eq!(fleet.hub_key.decrypt(&copy)["stringData"]["password"], PASSWORD);
}

#[test]
fn other_resources_stay_and_the_summary_goes_to_stderr() {
    let fleet = Fleet::example(json!({}));
    for role in ROLES {
        let output = build(&fleet, role, json!({}), &[config_map("", "mine")]).succeeds();
        let built = comparable(&output.assert_stderr_has("The hub must already have").stdout);
        assert_eq!(built, [vec![config_map("", "mine")], expected_in("hub/")].concat());
    }
}

#[test]
fn a_transformer_replaces_its_own_earlier_output() {
    let fleet = Fleet::example(json!({}));
    let earlier = yaml::documents(
        &build(&fleet, "generators", json!({"flux": {"interval": "1h"}}), &[]).succeeds().stdout,
    );
    let built = build(&fleet, "transformers", json!({}), &earlier).succeeds().stdout;
    assert_eq!(comparable(&built), expected_in("hub/"));
}

#[test]
fn what_kustomize_cannot_do_is_refused_with_a_remedy() {
    let fleet = Fleet::example(json!({}));
    let mut in_clear = sealed_auth();
    merge(&mut in_clear, json!({"part": "step/secrets", "cluster": {"key": "none"}}));
    for changes in [json!({"part": "all"}), json!({"part": "step/secrets"}), in_clear] {
        let output = build(&fleet, "transformers", changes, &[login()]).fails();
        output.assert_stderr_has("bootstrap-cluster render DIR");
        assert!(output.stdout.is_empty() && !output.stderr.contains(PASSWORD));
    }
}

#[test]
fn a_generators_config_renders_to_files_that_build_without_plugins() {
    let fleet = Fleet::example(json!({}));
    let generated = build(&fleet, "generators", json!({}), &[]).succeeds().stdout;
    fleet.remove("fleet").write(CONFIG, fleet.read("overlay/bootstrap.yaml"));
    fleet.render();
    fleet.commit();

    let clone = Repo::empty();
    clone.tool("git").arg("clone").arg(fleet.root()).arg(".").succeeds();
    clone.render("fleet").arg("--check").succeeds();
    let built = clone.tool("kustomize").args(["build", "fleet"]).succeeds().stdout;
    assert_eq!(comparable(&built), comparable(&generated));
    assert!(fleet.hub_key.can_decrypt(&clone.read(KEY_FILE)));
}
