//! The package's `kustomization.yaml` hides nothing silently, and keeps what the user wrote.

use serde_json::{Value, json};

use crate::support::fleet::{Fleet, Host, URL};
use crate::support::keys::AgeKey;
use crate::support::objects::{local_config, object, secret, workload};
use crate::support::yaml;
use crate::test_under_each_host;

const LISTING: &str = "fleet/kustomization.yaml";

fn capi_cluster() -> Value {
    object("cluster.x-k8s.io/v1beta1", "Cluster", "default", "edge-01")
}

fn resources(fleet: &Fleet) -> Value {
    fleet.document(LISTING)["resources"].take()
}

test_under_each_host!(a_first_render_stops_until_hub_resources_decides_about_a_cluster);
fn a_first_render_stops_until_hub_resources_decides_about_a_cluster(host: Host) {
    let fleet = Fleet::new("{}");
    fleet.put("fleet/capi/cluster.yaml", &capi_cluster()).put("fleet/other.yaml", &workload("a"));
    fleet.refusal_under(host).assert_stderr_has("Cluster default/edge-01 in capi/cluster.yaml");
    fleet.configure("hub: {resources: [other.yaml]}").refusal_under(host);

    fleet.configure("hub: {resources: [capi, '*.yaml']}").under(host).succeeds();
    assert_eq!(resources(&fleet), json!(["capi/cluster.yaml", "hub/edge-01.yaml", "other.yaml"]));
    fleet.assert_up_to_date();
    fleet.assert_unchanged_under(host);
}

#[test]
fn every_kind_that_declares_infrastructure_is_recognised_wherever_flux_would_find_it() {
    let mut claim = object("platform.example.com/v1", "Cluster", "default", "a");
    claim["spec"] = json!({"compositionSelector": {"matchLabels": {}}});
    for (file, declared) in [
        ("a.yml", object("controlplane.cluster.x-k8s.io/v1beta1", "KubeadmControlPlane", "", "a")),
        ("deep/er/a.yaml", object("kamaji.clastix.io/v1alpha1", "TenantControlPlane", "", "a")),
        ("clusters/edge-01/a.yaml", object("eks.aws.upbound.io/v1beta1", "Cluster", "", "a")),
        ("clusters/a.yaml", object("config.porch.kpt.dev/v1alpha1", "PackageVariant", "", "a")),
        ("a.yaml", claim),
        ("a.yaml", json!({"apiVersion": "v1", "kind": "List", "items": [capi_cluster()]})),
    ] {
        let fleet = Fleet::new("{}");
        fleet.put(&format!("fleet/{file}"), &declared).assert_refused(&[("hub.resources", file)]);
        assert_eq!(fleet.configure("hub: {resources: []}").render().stderr, "");
    }
}

#[test]
fn other_objects_and_packages_that_were_rendered_before_get_a_warning() {
    let fleet = Fleet::new("{}");
    fleet.put("fleet/notes.yaml", &workload("notes")).render().assert_stderr_has("notes.yaml");
    fleet.put("fleet/cluster.yaml", &capi_cluster()).render().assert_stderr_has("cluster.yaml");
}

#[test]
fn what_is_meant_for_others_than_the_hub_is_neither_reported_nor_matched() {
    let fleet = Fleet::new(
        "
        secrets: [{name: db, namespace: shop, from: {seal: db}}]
        flux: {kustomizations: [{name: shop, path: shop}]}
        argocd: {valuesFrom: [values]}",
    );
    let mut values = workload("values");
    values["data"] = json!({"values.yaml": "a: 1"});
    fleet
        .put("fleet/values.yaml", &values)
        .put("fleet/db.yaml", &secret("", "db", json!({"password": "a"})))
        .put("fleet/cluster.yaml", &local_config(capi_cluster()))
        .put("fleet/base/a.yaml", &workload("a"))
        .put("fleet/profiles/edge-01/apps/b.yaml", &workload("b"))
        .write("fleet/base/kustomization.yaml", "resources: [a.yaml]\n")
        .write("fleet/shop/kustomization.yaml", "resources: [../base]\n");
    assert_eq!(fleet.render().stderr, "");
    fleet
        .set("hub: {resources: ['*.yaml']}")
        .render()
        .assert_stderr_has("no manifest for the hub matches");
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml"]));
}

#[test]
fn a_path_that_is_missing_or_not_for_the_hub_is_refused() {
    for path in ["typo.yaml", "bootstrap.yaml", "hub", "clusters/edge-01", "profiles/edge-01/apps"]
    {
        let fleet = Fleet::new("{}").rendered();
        fleet.put("fleet/profiles/edge-01/apps/a.yaml", &workload("a"));
        fleet
            .set(json!({"hub": {"resources": [path]}}))
            .assert_refused(&[("hub.resources[0]", "no manifest for the hub")]);
    }
}

test_under_each_host!(a_resource_leaves_the_listing_once_that_is_allowed_and_the_users_lines_stay);
fn a_resource_leaves_the_listing_once_that_is_allowed_and_the_users_lines_stay(host: Host) {
    let fleet = Fleet::new("{hub: {resources: ['site-*']}, clusters: [{name: a}]}");
    fleet.put("fleet/site-1.yaml", &workload("one")).put("fleet/mine.yaml", &workload("mine"));
    fleet.put("fleet/site-2/a.yaml", &workload("two"));
    fleet.write(
        "fleet/site-2/kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n",
    );
    fleet.under(host).succeeds();
    let remote = "https://git.example.com/acme/hub/a.yaml";
    fleet.replace(
        LISTING,
        "resources:\n",
        &format!("resources:\n# Why it is here\n- mine.yaml # ticket 12\n- {remote}\n"),
    );

    fleet.set("{hub: {resources: [site-2]}, clusters: [{name: a, state: absent}, {name: b}]}");
    fleet.refusal_under(host).assert_stderr_has("site-1.yaml would leave this listing");
    fleet.set("allow: {prune: [site-1.yaml]}").under(host).succeeds();
    assert_eq!(resources(&fleet), json!(["hub/b.yaml", "mine.yaml", remote, "site-2"]));
    assert!(fleet.read(LISTING).contains("# Why it is here\n- mine.yaml # ticket 12\n"));
}

#[test]
fn a_listing_in_flow_style_or_with_crlf_keeps_its_entries() {
    for (old, new) in [
        ("resources:\n- hub/a.yaml", "resources: [hub/a.yaml, ./mine.yaml]"),
        ("a.yaml\n", "a.yaml\r\n- ./mine.yaml\r\n"),
    ] {
        let fleet = Fleet::new("clusters: [{name: a}]").rendered();
        fleet.put("fleet/mine.yaml", &workload("mine")).replace(LISTING, old, new);
        fleet.set("{hub: {resources: [mine.yaml]}, clusters: [{name: a}, {name: b}]}").render();
        assert_eq!(resources(&fleet), json!(["hub/a.yaml", "./mine.yaml", "hub/b.yaml"]));
        fleet.assert_up_to_date();
    }
}

#[test]
fn comments_around_the_documents_of_a_shared_file_survive() {
    let fleet = Fleet::at_root("{}").rendered();
    let apps = fleet.read("clusters/edge/apps.yaml");
    let mine = yaml::stream(&[workload("a")]);
    let users = format!("# Licence\n---\n{}---\n# kind: Off\n", mine.trim_start_matches("---\n"));
    fleet
        .write("clusters/edge/all.yaml", format!("{users}---\n{apps}"))
        .remove("clusters/edge/apps.yaml");
    assert_eq!(fleet.after_render().read("clusters/edge/all.yaml"), users);
}

fn add_subpackage(fleet: &Fleet, folder: &str, cluster: &str, path: &str) {
    let mut config = fleet.document("fleet/bootstrap.yaml");
    config["metadata"]["name"] = cluster.into();
    config["spec"]["hub"]["resources"] = json!([]);
    config["spec"]["fleet"] = json!({"url": URL, "path": path});
    fleet
        .put(&format!("{folder}/bootstrap.yaml"), &config)
        .write_kptfile(folder, Some("bootstrap.yaml"));
}

test_under_each_host!(a_parent_lists_the_subpackages_that_are_rendered_in_their_place);
fn a_parent_lists_the_subpackages_that_are_rendered_in_their_place(host: Host) {
    let fleet = Fleet::new("{}");
    add_subpackage(&fleet, "fleet/sites/a", "a", "fleet/sites/a");
    add_subpackage(&fleet, "fleet/example", "sample", "elsewhere");
    fleet.under(host).succeeds();
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml", "sites/a"]));
    fleet.assert_up_to_date();

    fleet.remove("fleet/sites");
    if matches!(host, Host::Kpt) {
        fleet.refusal_under(host).assert_stderr_has("delete its line too");
        fleet.replace(LISTING, "- sites/a # subpackage\n", "");
    }
    fleet.under(host).succeeds();
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml"]));
}

test_under_each_host!(two_packages_may_not_claim_the_same_hub_objects);
fn two_packages_may_not_claim_the_same_hub_objects(host: Host) {
    let fleet = Fleet::new("{}");
    add_subpackage(&fleet, "fleet/a", "twin", "fleet/a");
    add_subpackage(&fleet, "fleet/b", "twin", "fleet/b");
    fleet.refusal_under(host).assert_stderr_has("would both put");
}

#[test]
fn two_packages_without_a_parent_may_not_either() {
    let fleet = Fleet::new("{}");
    add_subpackage(&fleet, "other", "edge-01", "other");
    fleet.refusal_of(fleet.repo.render(".")).assert_stderr_has("the packages fleet and other");
}

mod with_tools {
    use super::*;

    #[test]
    fn kustomize_builds_the_users_cluster_and_the_subpackage_with_the_steps() {
        let fleet = Fleet::new("hub: {resources: [capi]}");
        add_subpackage(&fleet, "fleet/site", "site", "fleet/site");
        fleet.put("fleet/capi/cluster.yaml", &capi_cluster()).render();
        let built = yaml::documents(&fleet.kustomize_build("fleet").succeeds().stdout);
        for (kind, name) in [
            ("Cluster", "edge-01"),
            ("Kustomization", "edge-01-sync"),
            ("Kustomization", "site-sync"),
        ] {
            assert_eq!(yaml::find(&built, kind, name)["metadata"]["name"], name);
        }
    }
}

#[test]
fn nothing_is_listed_that_another_line_reaches() {
    let fleet = Fleet::new("hub: {resources: [site]}");
    fleet
        .put("fleet/site/base/a.yaml", &capi_cluster())
        .write("fleet/site/base/kustomization.yaml", "resources: [a.yaml]\n");
    fleet.write("fleet/site/prod/kustomization.yaml", "resources: [../base]\n").render();
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml", "site/prod"]));

    fleet
        .put("fleet/b.yaml", &workload("b"))
        .write("fleet/own/kustomization.yaml", "resources: [../b.yaml]\n");
    fleet
        .write(LISTING, fleet.read(LISTING) + "- own\n")
        .configure("hub: {resources: [site, b.yaml]}")
        .render();
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml", "site/prod", "own"]));
}

#[test]
fn a_new_subpackage_is_announced_and_one_for_another_hub_is_not_listed() {
    let fleet = Fleet::new("{}").in_checkout().rendered();
    for (name, recipient) in
        [("same", fleet.hub_key.recipient.clone()), ("other", AgeKey::generate().recipient)]
    {
        let mut config = fleet.document("fleet/bootstrap.yaml");
        config["metadata"]["name"] = name.into();
        config["spec"]["fleet"]["path"] = format!("fleet/{name}").into();
        config["spec"]["hub"]["recipients"] = json!([recipient]);
        fleet.put(&format!("fleet/{name}/bootstrap.yaml"), &config);
        fleet
            .repo
            .render(&format!("fleet/{name}"))
            .succeeds()
            .assert_stderr_has("does not list it yet");
    }
    assert!(fleet.render().stdout.contains("The subpackage same is now listed"));
    assert_eq!(resources(&fleet), json!(["hub/edge-01.yaml", "same"]));
}

test_under_each_host!(the_helm_values_of_another_config_do_not_reach_the_hub);
fn the_helm_values_of_another_config_do_not_reach_the_hub(host: Host) {
    let fleet = Fleet::new("hub: {resources: [extra]}");
    let mut other = fleet.document("fleet/bootstrap.yaml");
    other["metadata"]["name"] = "edge-02".into();
    let mut values = workload("values");
    values["data"] = json!({"values.yaml": "a: 1"});
    fleet
        .set("charts: [{name: cni, repo: 'oci://example.com/charts', version: 1.0.0, namespace: cni, valuesFrom: [values]}]")
        .put("fleet/other.yaml", &other)
        .put("fleet/extra/values.yaml", &values)
        .put("fleet/extra/mine.yaml", &workload("mine"))
        .write("fleet/Kptfile", fleet.read("fleet/Kptfile") + "  - exec: bootstrap-cluster\n    configPath: other.yaml\n");
    fleet.under(host).succeeds();
    assert_eq!(
        resources(&fleet),
        json!(["extra/mine.yaml", "hub/edge-01.yaml", "hub/edge-02.yaml"])
    );
}
