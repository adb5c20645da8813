//! The KRM function protocol and the command line around it.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, Host};
use crate::support::objects::{config_map, to_yaml};
use crate::support::stream::{Response, block_list, example, generate, list, refused};
use crate::support::tools::{BINARY, bootstrap_cluster, function, tool};
use crate::support::yaml;

/// Items that would change if they were parsed and written again.
const AWKWARD_ITEMS: &str = r#"- # a comment on the dash
  apiVersion: v1
  kind: ConfigMap
  metadata: {name: 'numbers',   labels: &labels {app: "x"}}
  data:
      mode: 0755   # octal
      size: 1e3
      version: 1.10
      folded: >-
        one
        two

# between items
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: merged
    labels:
      !!merge <<: *labels
    annotations: &labels {again: "é \u00e9"}
  data:
    keep: |+
      items:
      - kind: ResourceList

- {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "json"}}
- apiVersion: kustomize.config.k8s.io/v1beta1
  kind: Component
"#;

#[test]
fn each_version_is_answered_in_that_version_and_in_its_format() {
    for version in ["config.kubernetes.io/v1", "config.kubernetes.io/v1beta1"] {
        let mut input = list(&example(json!({})), &[config_map("", "mine")]);
        input["apiVersion"] = version.into();
        let as_json = function(format!("{input:#}")).succeeds().stdout;
        let as_yaml = function(to_yaml(&input)).succeeds().stdout;
        assert!(as_yaml.starts_with(&format!("apiVersion: {version}\n")), "{as_yaml}");
        for output in [serde_json::from_str(&as_json).unwrap(), yaml::document(&as_yaml)] {
            let output: Value = output;
            assert_eq!(output["apiVersion"], version);
            assert_eq!(output["kind"], "ResourceList");
            assert_eq!(output["items"][0], config_map("", "mine"));
            yaml::find(yaml::elements(&output["items"]), "GitRepository", "fleet");
        }
    }
}

#[test]
fn other_items_pass_byte_for_byte_whether_the_run_succeeds_or_fails() {
    for (changes, code) in [(json!({}), 0), (json!({"typo": 1}), 1)] {
        for items in [AWKWARD_ITEMS.to_owned(), AWKWARD_ITEMS.replace('\n', "\r\n")] {
            let output = function(block_list(&example(changes.clone()), &items)).run();
            assert_eq!(output.code, Some(code), "{output:?}");
            assert!(output.stdout.contains(&items), "{}", output.stdout);
        }
    }
}

#[test]
fn json_items_pass_byte_for_byte() {
    let item =
        r#"{ "kind":"Thing",  "apiVersion":"example.com/v1", "n": [1.10, 1e3, "\u00e9\/"] }"#;
    let input = list(&example(json!({})), &[json!("ITEM")]).to_string().replace("\"ITEM\"", item);
    assert!(function(input).succeeds().stdout.contains(item));
}

#[test]
fn each_prerequisite_is_a_result_with_its_object() {
    let response = generate(json!({"cluster": {"namespace": "edge"}}));
    assert!(response.results.iter().all(|result| result["severity"] == "info"));
    let objects = response.results[1..].iter().map(|result| {
        ["apiVersion", "kind", "namespace", "name"]
            .map(|key| result["resourceRef"][key].as_str().unwrap())
            .join(" ")
    });
    let expected = [
        "apps/v1 Deployment flux-system kustomize-controller",
        "v1 Secret edge edge-01-kubeconfig",
        "v1 Secret edge sops-age",
        "v1 Secret edge fleet-git",
        "kustomize.toolkit.fluxcd.io/v1 Kustomization edge fleet-bootstrap",
    ];
    assert_eq!(objects.collect::<Vec<_>>(), expected);
    assert_eq!(response.output.stderr, "");
    for need in [
        "Secret edge/edge-01-kubeconfig, with the kubeconfig of edge-01 in the key `value`",
        "Secret edge/sops-age, with the hub's age key in a key that ends in `.agekey`",
        "Secret edge/fleet-git, which is copied and needs the keys `password` and `username`",
        "a Kustomization that syncs ./fleet",
    ] {
        assert!(response.summary().contains(need), "no {need:?} in {}", response.summary());
    }
}

#[test]
fn input_that_is_not_a_resource_list_fails_with_a_result() {
    let config = to_yaml(&example(json!({})));
    for (input, cause) in [
        (&b""[..], "stdin is empty"),
        (config.as_bytes(), "stdin is a config"),
        (b"{\"kind\": \"ResourceList\", \"items\": [", "invalid ResourceList"),
        (b"apiVersion: config.kubernetes.io/v2\nkind: ResourceList\n", "version"),
        (b"kind: \xff\n", "UTF-8"),
    ] {
        let response = Response::of(function(input).fails_with(cause));
        assert_eq!(response.results[0]["severity"], "error");
    }
}

#[test]
fn a_run_without_a_config_says_how_to_give_one() {
    refused(&Value::Null, &[config_map("", "mine")]).output.assert_stderr_has("configPath");
}

#[test]
fn a_terminal_on_stdin_gets_a_hint() {
    // `script` runs its command on a pseudo-terminal.
    let output = tool("script").args(["-qec", &format!("'{BINARY}'"), "/dev/null"]).exits_with(2);
    assert!(output.stdout.contains("bootstrap-cluster render DIR"), "{output:?}");
}

#[test]
fn help_and_version_succeed_and_wrong_usage_exits_with_2() {
    let version = bootstrap_cluster().arg("--version").succeeds().stdout;
    assert_eq!(version, format!("bootstrap-cluster {}\n", env!("CARGO_PKG_VERSION")));
    let help = bootstrap_cluster().arg("--help").succeeds().stdout;
    assert!(help.contains("ResourceList") && help.contains("kpt fn render"), "{help}");
    bootstrap_cluster().arg("rendr").exits_with(2).assert_stderr_has("render");
}

#[test]
fn sealing_needs_no_other_program() {
    let input = list(&example(json!({})), &[]).to_string();
    assert!(function(input).env("PATH", "").succeeds().stdout.contains("ENC[AES256_GCM"));
}

mod with_tools {
    use super::*;

    #[test]
    fn kpt_stores_the_results_with_their_field_and_file() {
        let fleet = Fleet::example(json!({"fleet": {"brnach": "main"}}));
        fleet.under(Host::Kpt).args(["--results-dir", "results"]).fails();
        let result = &fleet.document("results/results.yaml")["items"][0]["results"][0];
        assert_eq!(result["field"]["path"], "spec.fleet.brnach");
        assert_eq!(result["file"]["path"], "bootstrap.yaml");
        assert_eq!(result["resourceRef"]["name"], "edge-01");
    }
}
