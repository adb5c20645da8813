//! `init` in a repository that has Flux.

use serde_json::{Value, json};

use crate::support::command::Output;
use crate::support::definitions::{Bootstrap, CLUSTER_FOLDER, instance, put_release};
use crate::support::fleet::URL;
use crate::support::objects::to_yaml;
use crate::support::repo::Repo;
use crate::support::tools::BINARY;

/// Returns what it has printed, the config's spec, and whether it has made a key.
fn init(repo: &Repo, cluster: &str) -> (Output, Value, bool) {
    let home = Repo::empty();
    repo.commit().tool("git").args(["remote", "add", "origin", URL]).succeeds();
    let output = repo
        .tool(BINARY)
        .args(["init", "fleet", "--cluster", cluster])
        .env("HOME", home.root())
        .succeeds();
    repo.tool(BINARY).args(["check", "fleet"]).succeeds();
    (
        output,
        repo.document("fleet/bootstrap.yaml")["spec"].take(),
        home.exists(".config/bootstrap-cluster"),
    )
}

fn with_network(values: Value) -> Repo {
    let repo = Repo::empty();
    Bootstrap::of(URL).write(&repo);
    put_release(&repo, "cilium", "kube-system", "https://charts.example.com", values);
    let mut kustomization = repo.document("apps/cilium/ks.yaml");
    kustomization["spec"]["decryption"] =
        json!({"provider": "sops", "secretRef": {"name": "sops-age"}});
    repo.write(&format!("{CLUSTER_FOLDER}/cilium.yaml"), to_yaml(&kustomization))
        .remove("apps/cilium/ks.yaml");
    repo
}

#[test]
fn it_writes_the_whole_config_for_what_flux_bootstrap_has_left() {
    let (output, spec, has_key) = init(&with_network(json!({})), "edge-01");
    let wanted = json!({
        "delivery": "direct",
        "fleet": {"path": "fleet", "auth": {"env": {"password": "GIT_TOKEN"}, "values": {"username": "git"}}},
        "cluster": {"keySecretName": "sops-age", "key": {"env": {"age.agekey": "CLUSTER_AGE_KEY"}}},
        "flux": {"from": "/clusters/edge-01/flux-system"},
        "charts": [{"name": "cilium", "from": "/apps/cilium/app", "before": ["flux"]}],
    });
    assert_eq!(spec, wanted);
    assert!(!has_key);
    output.assert_says("GIT_TOKEN");
}

#[test]
fn a_chart_that_needs_more_is_left_as_a_comment() {
    let repo = with_network(json!({}));
    repo.replace("apps/cilium/app/release.yaml", "ConfigMap", "Secret");
    let (output, spec, _) = init(&repo, "edge-01");
    assert!(spec["charts"].is_null());
    output.assert_says("takes values from the Secret cilium-values");
}

#[test]
fn it_finds_an_instance_and_its_operator() {
    let repo = Repo::empty();
    put_release(
        &repo,
        "flux-operator",
        "flux-system",
        "oci://registry.example.com/charts",
        json!({}),
    );
    repo.write("flux/instance.yaml", to_yaml(&instance(URL)));
    repo.write(
        &format!("{CLUSTER_FOLDER}/kustomization.yaml"),
        "resources: [../../apps/flux-operator]\n",
    );
    let (_, spec, _) = init(&repo, "edge-01");
    assert_eq!(spec["flux"], json!({"from": "/flux"}));
    assert_eq!(
        spec["charts"],
        json!([{"name": "flux-operator", "from": "/apps/flux-operator/app"}])
    );
}

#[test]
fn it_does_not_take_the_definition_of_another_cluster() {
    let (_, spec, has_key) = init(&with_network(json!({})), "edge-02");
    assert!(spec["flux"]["from"].is_null() && has_key);
}
