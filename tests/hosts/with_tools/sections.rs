//! What the sections can do under kustomize, which keeps no output and names no files.

use serde_json::json;

use crate::kubeconfigs::with_tools::built::{SERVER, issued};
use crate::support::command::Cmd;
use crate::support::fleet::{CONFIG, Fleet};
use crate::support::objects::{config_map, local_config};
use crate::support::tools::BINARY;
use crate::support::yaml;

/// Builds `resources` with the config as a transformer.
fn build(fleet: &Fleet, resources: &[&str]) -> Cmd {
    let mut config = fleet.document(CONFIG);
    let function = json!({"exec": {"path": BINARY}}).to_string();
    config["metadata"]["annotations"]["config.kubernetes.io/function"] = function.into();
    let listing = json!({"resources": resources, "transformers": ["bootstrap.yaml"]});
    fleet.put("fleet/bootstrap.yaml", &config).put("fleet/kustomization.yaml", &listing);
    fleet.kustomize_build("fleet")
}

#[test]
fn a_transformer_reads_values_from_the_resources() {
    let fleet = Fleet::new("{part: step/argocd, argocd: {valuesFrom: [{name: values}]}}");
    let mut values = local_config(config_map("", "values"));
    values["data"] = json!({"values.yaml": "replicas: 2"});
    fleet.put("fleet/values.yaml", &values);
    let built = yaml::documents(&build(&fleet, &["values.yaml"]).succeeds().stdout);
    assert_eq!(built.len(), 2, "a repository and a release: {built:#?}");
    let release = yaml::find(&built, "HelmRelease", "edge-01-argo-cd");
    assert_eq!(release["spec"]["values"], json!({"replicas": 2}));
}

#[test]
fn packages_have_to_be_listed() {
    let fleet = Fleet::new("packages: {staged: auto}");
    build(&fleet, &[]).fails().assert_stderr_has("list the packages");

    fleet.configure("packages: {staged: [{name: cni, path: cni}]}");
    let built = yaml::document(&build(&fleet, &[]).succeeds().stdout);
    assert_eq!(built["spec"]["path"], "./fleet/cni");
}

#[test]
fn a_kubeconfig_is_refused_with_a_remedy() {
    let (fleet, ..) = issued("");
    fleet.configure(&format!("{{part: step/kubeconfigs, kubeconfigs: [{{{SERVER}}}]}}"));
    build(&fleet, &["edge-01-ca.yaml", "edge-01-client-certificate.yaml"])
        .fails()
        .assert_stderr_has("`bootstrap-cluster render DIR`");
}
