//! Each command sees what a kustomize build hands to the function.

use serde_json::{Value, json};

use crate::support::command::Cmd;
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{object, workload};
use crate::support::servers::Servers;
use crate::support::tools::BINARY;
use crate::support::yaml::{self, text};

const ADD_SHOP: &str = "patches:\n- target: {kind: ClusterBootstrap}\n  patch: '- {op: add, path: /spec/clusters/-, value: shop}'\n";

fn run(fleet: &Fleet, line: &str) -> Cmd {
    fleet.tool(BINARY).args(line.split(' ')).env("SOPS_AGE_KEY", &fleet.hub_key.identity)
}

/// The config is in `base`, and the top of the repository has no kustomization.
fn with_base(changes: Value) -> Fleet {
    let fleet = Fleet::generator(changes);
    fleet
        .write("base/bootstrap.yaml", fleet.read("bootstrap.yaml"))
        .write("base/kustomization.yaml", "resources: [bootstrap.yaml]\n");
    fleet.remove("bootstrap.yaml").remove("kustomization.yaml");
    fleet
}

/// The build asks for `seal`, `seal` mends it, and the commands then know the build's clusters.
#[track_caller]
fn assert_seen(fleet: &Fleet, clusters: &[&str]) -> String {
    fleet.kustomize_build("prod").fails_with("bootstrap-cluster seal DIR");
    run(fleet, "check prod").fails_with("bootstrap-cluster seal DIR");
    assert_eq!(run(fleet, "seal prod").succeeds().stderr, "");
    assert_eq!(fleet.changes_by(run(fleet, "seal prod")), [""; 0]);
    let built = fleet.kustomize_build("prod").succeeds().stdout;
    let objects = yaml::documents(&built);
    let names =
        objects.iter().filter_map(|object| text(&object["metadata"]["name"]).strip_suffix("-sync"));
    assert_eq!(Vec::from_iter(names), clusters);

    for cluster in clusters {
        run(fleet, &format!("explain prod --cluster {cluster}")).succeeds();
    }
    run(fleet, "check .").succeeds().assert_says(&format!("{} cluster", clusters.len()));
    run(fleet, &format!("rekey prod --cluster {}", clusters[0])).succeeds();
    let after = fleet.kustomize_build("prod").succeeds().stdout;
    assert!(after.contains("recipient2:") && !built.contains("recipient2:"), "{after}");
    built
}

#[test]
fn an_overlay_with_a_component_and_a_json_patch() {
    let fleet = with_base(json!({"clusters": []}));
    let component =
        format!("apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n{ADD_SHOP}");
    fleet
        .write("shop/kustomization.yaml", component)
        .write("prod/kustomization.yaml", "generators: [config]\n");
    fleet.write(
        "prod/config/kustomization.yaml",
        "namePrefix: prod-\nresources:\n- ../../base\ncomponents:\n- ../../shop\n",
    );
    let base = fleet.read("base/bootstrap.yaml");
    assert_seen(&fleet, &["shop"]);
    assert!(fleet.exists("prod/config/sealed.yaml") && fleet.read("base/bootstrap.yaml") == base);

    fleet.commit();
    fleet.replace(
        "shop/kustomization.yaml",
        "value: shop}",
        "value: {name: shop, overrides: {flux: {version: v2.8.7}}}}",
    );
    run(&fleet, "diff --base HEAD .").succeeds().assert_says("2.8.7");
    run(&fleet, "explain prod/config/sealed.yaml").succeeds().assert_says("2.8.7");
}

#[test]
fn a_prefix_that_names_the_cluster() {
    let fleet = with_base(json!({}));
    fleet.write("prod/kustomization.yaml", "generators: [config]\n");
    fleet.write("prod/config/kustomization.yaml", "namePrefix: prod-\nresources:\n- ../../base\n");
    assert_seen(&fleet, &["prod-edge"]);
}

#[test]
fn a_transformer_with_a_base_a_prefix_and_a_generated_config_map() {
    let spec = json!({"discover": {"matchLabels": {"tier": "gold"}}, "varsFrom": [{"configMap": "eu-site"}], "flux": {"version": "{vars.version}"}});
    let fleet = with_base(spec);
    fleet
        .write("prod/bootstrap.yaml", fleet.read("base/bootstrap.yaml"))
        .remove("base/bootstrap.yaml");
    fleet.put("base/cluster.yaml", &object("cluster.x-k8s.io/v1beta1", "Cluster", "", "shop"));
    fleet.write("base/kustomization.yaml", "resources: [cluster.yaml]\nconfigMapGenerator: [{name: site, literals: [version=v2.8.8]}]\n");
    let own = json!({
        "resources": ["../base"], "namePrefix": "eu-", "namespace": "sites", "labels": [{"pairs": {"tier": "gold"}}],
        "configMapGenerator": [{"name": "site", "behavior": "merge", "envs": ["site.env"]}], "transformers": ["bootstrap.yaml"],
    });
    fleet.put("prod/kustomization.yaml", &own).write("prod/site.env", "# ours\nversion=v2.8.7\n");
    assert!(assert_seen(&fleet, &["eu-shop"]).contains("tag: v2.8.7"));
    run(&fleet, "explain prod/bootstrap.yaml")
        .succeeds()
        .assert_says("sites/eu-shop-kubeconfig")
        .assert_says("v2.8.7");
}

#[test]
fn rekey_asks_kustomize_for_what_seal_cannot_follow() {
    let fleet = with_base(json!({"clusters": ["placeholder"]}));
    let replacement = json!({"source": {"kind": "ClusterBootstrap"}, "targets": [{"select": {"kind": "ClusterBootstrap"}, "fieldPaths": ["spec.clusters.0"]}]});
    fleet.put(
        "base/kustomization.yaml",
        &json!({"resources": ["bootstrap.yaml"], "replacements": [replacement]}),
    );
    fleet.write("prod/kustomization.yaml", "generators: [../base]\n");
    run(&fleet, "seal prod").succeeds().assert_says("Not followed: `replacements`");
    fleet.kustomize_build("prod").fails();
    run(&fleet, "rekey prod").succeeds();
    fleet.kustomize_build("prod").succeeds().assert_says("edge-sync");
}

#[test]
fn check_builds_the_folder_that_a_generators_cluster_syncs() {
    let fleet = with_base(json!({"flux": {"sync": {"path": "/apps"}}}));
    fleet
        .write("prod/kustomization.yaml", "generators: [../base]\n")
        .put("apps/shop.yaml", &workload("shop"))
        .commit();
    run(&fleet, "seal prod").succeeds();
    run(&fleet, "check prod").succeeds();
    fleet.commit();
    fleet.remove("apps/shop.yaml").put("apps/other.yaml", &workload("other"));
    run(&fleet, "diff --base HEAD --fail-on-delete prod").run().assert_says("shop");
    fleet.write("apps/kustomization.yaml", "resources: [gone.yaml]\n");
    run(&fleet, "check prod").fails_with("gone.yaml");
}

#[test]
fn a_failed_seal_leaves_no_patch_behind() {
    let fleet = with_base(json!({"hub": {"recipients": []}}));
    fleet
        .write("prod/kustomization.yaml", "generators: [config]\n")
        .write("prod/config/kustomization.yaml", "resources:\n- ../../base\n");
    fleet.refusal_of(run(&fleet, "seal prod")).assert_stderr_has("missing-recipient");
}

#[test]
fn render_at_the_top_leaves_a_generator_and_its_patches_alone() {
    let fleet = Fleet::example("{}").rendered();
    fleet.copy_testdata("kustomize", "sites");
    fleet.repo.render(".").arg("--check").succeeds();
    fleet.repo.render("sites").fails_with("kustomize renders");
}

#[test]
fn status_asks_the_hub_about_an_overlays_clusters() {
    let servers = Servers::start();
    let fleet = Fleet::new("{}");
    fleet
        .remove("fleet")
        .copy_testdata("kustomize", ".")
        .write("kubeconfig", &servers.hub.kubeconfig);
    let status = || run(&fleet, "status stores --kubeconfig=kubeconfig").fails();
    status().assert_says("0 of 3 clusters ready.");
    status().assert_says("store-001  waits for");
}

#[test]
fn status_compares_the_hub_with_what_a_build_would_give() {
    let servers = Servers::start();
    let fleet = Fleet::generator("{}");
    fleet.seal_config(&[]).succeeds();
    servers.hub.apply_objects(&fleet.built());
    fleet.write("kubeconfig", &servers.hub.kubeconfig);
    let status = || run(&fleet, "status --kubeconfig=kubeconfig").fails().stdout;
    assert!(!status().contains("does not have the package's"), "{}", status());
    fleet.set("flux: {version: v2.8.7}");
    assert!(status().contains("does not have the package's `spec.ref.tag`"), "{}", status());
}

fn add_overlay(fleet: &Fleet, name: &str, rest: &str) {
    fleet.write(&format!("{name}/kustomization.yaml"), "generators: [config]\n");
    fleet.write(
        &format!("{name}/config/kustomization.yaml"),
        format!("resources:\n- ../../base\n{rest}"),
    );
}

#[test]
fn overlays_keep_the_bases_one_key_through_a_new_hub_key() {
    let fleet = with_base(json!({}));
    add_overlay(&fleet, "a", "");
    add_overlay(&fleet, "b", "");
    run(&fleet, "seal base/bootstrap.yaml").succeeds();
    let new = AgeKey::generate().recipient;
    let config = fleet.read("base/bootstrap.yaml");
    let mut changed = yaml::document(&config);
    changed["spec"]["hub"]["recipients"] = json!([new]);
    fleet.put("base/bootstrap.yaml", &changed);

    fleet.refusal_of(run(&fleet, "seal a")).assert_stderr_has("rekey");
    assert_eq!(fleet.changes_by(run(&fleet, "rekey a")), ["base/bootstrap.yaml"]);
    let [a, b] = ["a", "b"].map(|name| fleet.kustomize_build(name).succeeds().stdout);
    assert!(a == b && a.contains(&new));
}

#[test]
fn rekey_adds_the_patch_that_a_build_lacks_and_then_changes_nothing() {
    let fleet = with_base(json!({}));
    let rename = "replacements:\n- source: {kind: ClusterBootstrap, fieldPath: spec.delivery}\n  targets: [{select: {kind: ClusterBootstrap}, fieldPaths: [metadata.name]}]\n";
    add_overlay(&fleet, "prod", rename);
    assert_eq!(fleet.changes_by(run(&fleet, "rekey prod --dry-run")), [""; 0]);
    run(&fleet, "rekey prod").succeeds();
    fleet.kustomize_build("prod").succeeds().assert_says("inline-sync");
    assert_eq!(fleet.changes_by(run(&fleet, "rekey prod")), [""; 0]);
}

#[test]
fn a_rename_after_the_patches_and_a_build_through_resources() {
    let fleet = with_base(json!({}));
    let rename = "patchesJson6902:\n- target: {kind: ClusterBootstrap, name: edge}\n  patch: '- {op: replace, path: /metadata/name, value: shop}'\n";
    add_overlay(&fleet, "site", rename);
    fleet.write("prod/kustomization.yaml", "resources: [../site]\n");
    assert_seen(&fleet, &["shop"]);
    assert_eq!(fleet.changes_by(run(&fleet, "rekey prod")), [""; 0]);

    let reset = "- path: sealed.yaml\n- target: {kind: ClusterBootstrap}\n  patch: '- {op: add, path: /spec/generated, value: {}}'";
    let mut kustomization = fleet.document("site/config/kustomization.yaml");
    kustomization["patches"] = yaml::document(reset);
    fleet.put("site/config/kustomization.yaml", &kustomization);
    fleet.refusal_of(run(&fleet, "seal prod")).assert_stderr_has("does not reach the build");
}

#[test]
fn discovered_clusters_get_no_key_in_a_config_that_other_builds_share() {
    let fleet = with_base(json!({"discover": {}}));
    fleet.put("prod/cluster.yaml", &object("cluster.x-k8s.io/v1beta1", "Cluster", "prod", "shop"));
    fleet.write("prod/kustomization.yaml", "resources: [cluster.yaml]\ntransformers: [../base]\n");
    fleet.refusal_of(run(&fleet, "seal prod")).assert_stderr_has("other builds may share");
    fleet.replace("prod/kustomization.yaml", "../base", "config");
    fleet.write("prod/config/kustomization.yaml", "resources:\n- ../../base\n");
    assert_seen(&fleet, &["shop"]);
}
