//! Each row of the manual's "What an edit does to a cluster", by what a run writes and says.
//! `tests/controllers` shows what Flux makes of it.

use serde_json::{Value, json};

use crate::support::command::Output;
use crate::support::fleet::{CONFIG, Fleet, Host, URL, carried_by};
use crate::support::objects::{dependencies, workload};
use crate::support::tools::product;
use crate::support::yaml::{self, text};
use crate::test_under_each_host;

const ENTRIES: &str = "
flux:
  profiles: {apps: [{name: shop, path: shop}]}
  kustomizations: [{name: jobs, path: jobs}]
packages: {staged: [{name: cni, path: cni}]}";

const CHART: &str = "{name: db, repo: 'https://charts.example.com', version: 1.0.0, namespace: db";

fn with_entries(host: Host) -> Fleet {
    let fleet = Fleet::new(ENTRIES);
    fleet.write(".git/config", format!("[remote \"origin\"]\nurl = {URL}\n"));
    for folder in ["shop", "jobs", "cni", "other"] {
        fleet.put(&format!("fleet/{folder}/a.yaml"), &workload(folder));
    }
    fleet.set("hub: {resources: []}").under(host).succeeds();
    fleet
}

impl Fleet {
    /// The edit is refused in every run, until the config has the line that the error prints.
    #[track_caller]
    fn assert_needs_allow(&self, changes: &str, subject: &str, host: Host) -> Output {
        let error = self.set(changes).refusal_under(host).errors().remove(0);
        assert_eq!(error.code, "prune", "{error:?}");
        let line = format!("allow: {{prune: [\"{subject}\"]}}");
        assert!(error.message.replace('\\', "").contains(&line), "no {line} in {error:?}");
        self.refusal_under(host);
        self.set(&line).under(host).succeeds()
    }
}

fn kustomizations(fleet: &Fleet) -> Vec<Value> {
    let mut objects =
        ["hub", "bootstrap", "clusters"].map(|top| fleet.objects(&format!("fleet/{top}"))).concat();
    objects.extend(objects.iter().flat_map(carried_by).collect::<Vec<_>>());
    objects.retain(|object| object["spec"]["sourceRef"].is_object());
    objects
}

#[test]
fn every_kustomization_keeps_its_objects_when_it_goes_and_entries_wait_for_their_root() {
    let fleet = with_entries(Host::Folder);
    for entry in fleet.objects("fleet/clusters") {
        assert_eq!(dependencies(&entry["spec"])[0], "fleet");
    }
    for delivery in ["delivery: folders", "delivery: inline"] {
        let all = kustomizations(fleet.set(delivery).after_render());
        assert!(all.len() >= 7 && all.iter().all(|one| one["spec"]["deletionPolicy"] == "Orphan"));
    }
}

test_under_each_host!(a_removed_or_renamed_entry_gets_a_note_once);
fn a_removed_or_renamed_entry_gets_a_note_once(host: Host) {
    let fleet = with_entries(host);
    fleet.remove("fleet/other").set("hub: {resources: null}");
    fleet.set("flux: {profiles: {apps: [{name: store, path: shop}]}, kustomizations: null}");
    let output = fleet.under(host).succeeds();
    output
        .assert_says("apps-store takes them over")
        .assert_says("The objects of jobs keep running");
    assert!(!fleet.render().stdout.contains("The objects"));
    fleet.assert_up_to_date();
}

test_under_each_host!(an_entry_is_not_repointed_while_its_old_folder_has_manifests);
fn an_entry_is_not_repointed_while_its_old_folder_has_manifests(host: Host) {
    for (changes, subject) in [
        ("flux: {profiles: {apps: [{name: shop, path: other}]}}", "shop"),
        ("flux: {kustomizations: [{name: jobs, path: jobs, targetNamespace: a}]}", "jobs"),
        (
            "flux: {sources: [{name: a, url: 'https://example.com/a'}], kustomizations: [{name: jobs, path: jobs, source: a}]}",
            "jobs",
        ),
        ("packages: {staged: [{name: cni, path: other}]}", "cni"),
    ] {
        with_entries(host).assert_needs_allow(changes, subject, host);
    }
}

#[test]
fn a_new_url_branch_or_tag_is_not_stopped() {
    for changes in ["url: 'https://example.com/moved.git'", "branch: next", "tag: v1"] {
        with_entries(Host::Folder).set(&format!("fleet: {{{changes}}}")).render();
    }
}

#[test]
fn manifests_move_in_one_commit_and_what_the_hub_delivers_leaves_no_file_behind() {
    let fleet = with_entries(Host::Folder);
    for folder in ["shop", "cni"] {
        fleet
            .remove(&format!("fleet/{folder}/a.yaml"))
            .write(&format!("fleet/{folder}/README.md"), "");
        fleet.put(&format!("fleet/new/{folder}/a.yaml"), &workload(folder));
        fleet.replace(CONFIG, &format!("path: {folder}"), &format!("path: new/{folder}"));
    }
    let error = fleet.refusal().only_error();
    assert!(error.code == "prune" && error.message.contains("cni/README.md"), "{error:?}");
    fleet.remove("fleet/cni").after_render().assert_up_to_date();
}

test_under_each_host!(a_name_that_an_earlier_render_removed_is_not_repointed_either);
fn a_name_that_an_earlier_render_removed_is_not_repointed_either(host: Host) {
    let fleet = with_entries(host);
    fleet.set("flux: {profiles: null}").under(host).succeeds();
    fleet.set("flux: {profiles: {apps: [{name: shop, path: other}]}}");
    fleet.refusal_under(host).assert_stderr_has("delete bootstrap/edge-01/removed.yaml");
    fleet.remove("fleet/bootstrap/edge-01/removed.yaml").under(host).succeeds();
}

#[test]
fn a_root_that_moves_is_refused_and_one_of_flux_bootstrap_is_only_created() {
    for delivery in ["folders", "inline"] {
        let config = format!("{{delivery: {delivery}, flux: {{sync: {{path: /old}}}}}}");
        let fleet = Fleet::example(&config).rendered();
        fleet.assert_needs_allow("flux: {sync: {path: /new}}", "/old", Host::Folder);
        let third = "{allow: {prune: null}, flux: {owner: cluster, sync: {path: /third}}}";
        fleet.set(third).refusal().only_error().assert_remedy_has("flux.owner: hub");

        let fleet = Fleet::example(&config);
        let root = fleet.set("flux: {sync: {name: flux-system}}").after_render();
        let annotations =
            &root.generated("Kustomization", "flux-system")["metadata"]["annotations"];
        assert_eq!(annotations["kustomize.toolkit.fluxcd.io/ssa"], "IfNotPresent");
    }
}

#[test]
fn an_uninstalled_entry_builds_to_nothing_and_can_then_go_with_its_folder() {
    let fleet = with_entries(Host::Folder);
    fleet.replace(CONFIG, "path: shop", "path: shop\n        uninstall: true");
    fleet.set("packages: {staged: [{name: cni, path: cni, uninstall: true}]}");
    let output = fleet.remove("fleet/shop").remove("fleet/cni").render();
    output.assert_says("The objects of apps-shop will be deleted");
    let spec = fleet.synced("fleet-apps-shop");
    assert!(spec["prune"] == true && text(&spec["patches"][0]["patch"]).contains("delete"));
    assert_eq!(fleet.step("cni")["prune"], true);
    fleet.assert_up_to_date();

    fleet.set("{flux: {profiles: null}, packages: null}").after_render().assert_up_to_date();
    assert_eq!(fleet.package().files_containing("shop"), [""; 0]);
}

test_under_each_host!(whatever_else_would_delete_is_refused_until_it_is_named);
fn whatever_else_would_delete_is_refused_until_it_is_named(host: Host) {
    let role =
        |name: &str| format!("{{arn: 'arn:aws:iam::123456789012:role/{name}', groups: [a]}}");
    let roles = |list: String| {
        format!(
            "argocd: {{awsAuth: {{nodeRoles: ['arn:aws:iam::123456789012:role/n'], roles: [{list}]}}}}"
        )
    };
    for (before, after, subject) in [
        (
            "aks: {kustomizations: [{name: app, path: app}, {name: db, path: db}]}".to_owned(),
            "aks: {kustomizations: [{name: app, path: app}]}".to_owned(),
            "db",
        ),
        (
            roles(format!("{}, {}", role("a"), role("b"))),
            roles(role("a")),
            "arn:aws:iam::123456789012:role/b",
        ),
        (format!("charts: [{CHART}}}]"), format!("charts: [{CHART}, chart: other}}]"), "db"),
    ] {
        let fleet = Fleet::new(&before);
        fleet.under(host).succeeds();
        fleet.assert_needs_allow(&after, subject, host);
    }

    let fleet = Fleet::new("hub: {resources: ['sites/*.yaml']}");
    fleet.put("fleet/sites/a.yaml", &workload("a")).put("fleet/sites/b.yaml", &workload("b"));
    fleet.under(host).succeeds();
    fleet.remove("fleet/sites/b.yaml").put("fleet/sites/b.yml", &workload("b"));
    fleet.assert_needs_allow("{}", "sites/b.yaml", host);
}

#[test]
fn a_removed_chart_stays_suspended_and_cannot_return_as_another() {
    for delivery in ["delivery: folders", "delivery: inline"] {
        let fleet = Fleet::new(&format!("charts: [{CHART}}}]"));
        fleet.set(delivery).after_render().set("charts: []").after_render().assert_up_to_date();
        assert_eq!(fleet.generated("HelmRelease", "edge-01-db")["spec"]["suspend"], true);
        let refusal = fleet.set(&format!("charts: [{CHART}, chart: other}}]")).refusal();
        assert_eq!(refusal.codes(), ["prune"]);
        fleet.set(&format!("charts: [{CHART}}}]")).render();
        assert!(fleet.generated("HelmRelease", "edge-01-db")["spec"]["suspend"].is_null());
    }
}

#[test]
fn a_renamed_cluster_takes_its_key_along_once_its_manifests_have_moved() {
    let fleet = Fleet::new("packages: {staged: [{name: cni, path: cni}]}\nflux: {}");
    fleet.put("fleet/cni/a.yaml", &workload("cni"));
    let key = fleet
        .put("fleet/profiles/edge-01/apps/a.yaml", &workload("a"))
        .after_render()
        .cluster_key();
    fleet.set(
        "clusters:
- {name: edge-01, state: absent}
- {name: berlin, kubeconfigSecret: {name: edge-01-kubeconfig}}",
    );
    fleet.refusal().only_error().assert_remedy_has("move the manifests");

    std::fs::rename(fleet.path("fleet/profiles/edge-01"), fleet.path("fleet/profiles/berlin"))
        .unwrap();
    let output = fleet.render();
    assert!(!output.assert_says("berlin takes over the key of edge-01").stdout.contains("revoke"));
    let ring = fleet.cluster_keys("fleet/bootstrap/berlin/secrets/fleet-age.yaml");
    assert_eq!(ring[0].identity, key.identity);
    fleet.assert_up_to_date();
}

#[test]
fn one_edit_of_many_clusters_is_one_error_and_allow_holds_for_a_group_alone() {
    let fleet = with_entries(Host::Folder);
    let clusters = Vec::from_iter((0..30).map(|number| json!({"name": format!("c{number}")})));
    fleet.remove("fleet/hub").remove("fleet/bootstrap").remove("fleet/clusters");
    fleet.remove("fleet/profiles").remove("fleet/kustomization.yaml");
    fleet.set(json!({"clusters": clusters})).render();
    fleet.set("flux: {profiles: {apps: [{name: shop, path: other}]}}");
    assert!(fleet.refusal().only_error().message.contains("and 25 more"));

    fleet.replace(CONFIG, "name: c0\n", "name: c0\n    groups: [first]\n");
    let error = fleet.set("groups: {first: {allow: {prune: [shop]}}}").refusal().only_error();
    assert!(error.message.contains("(for c1,"), "{error:?}");
    fleet.set("allow: {prune: [shop]}").render();
    fleet.command().arg("--check").succeeds().assert_says("`allow.prune` no longer needs `shop`");
}

#[test]
fn an_entry_of_an_older_release_is_not_removed_until_the_upgrade_is_rendered() {
    let fleet = with_entries(Host::Folder);
    let removal = "flux: {profiles: null}";
    fleet.replace("fleet/clusters/edge-01/apps-shop.yaml", "  deletionPolicy: Orphan\n", "");
    let config = fleet.copy_folder(fleet.path("fleet"), "old/fleet").read(CONFIG);
    fleet.set(removal).refusal().only_error().assert_remedy_has("render the upgrade");

    // Two renders in one commit get past that, and the cluster still has the old object.
    fleet.write(CONFIG, config).after_render().set(removal).render();
    let diff = product(&["diff", "--fail-on-delete"])
        .arg(fleet.path("old/fleet"))
        .arg(fleet.path("fleet"));
    diff.fails().assert_says("deletes the workloads of apps-shop");
}

mod with_tools {
    use super::*;

    #[test]
    fn under_kustomize_the_objects_are_safe_without_any_memory() {
        let fleet = Fleet::generator("flux: {profiles: {apps: [{name: shop, path: /shop}]}}");
        fleet.seal_config(&[]).succeeds();
        let steps = fleet.built();
        let carried = Vec::from_iter(steps.iter().flat_map(carried_by));
        let entry = &yaml::find(&carried, "Kustomization", "fleet-apps-shop")["spec"];
        assert_eq!(entry["deletionPolicy"], "Orphan");
        let key = &yaml::find(&carried, "Secret", "fleet-age")["metadata"]["annotations"];
        assert_eq!(key["kustomize.toolkit.fluxcd.io/ssa"], "IfNotPresent");
    }

    #[test]
    fn a_run_under_a_selector_removes_nothing() {
        let fleet = Fleet::new("hub: {resources: [site.yaml]}");
        fleet.put("fleet/site.yaml", &workload("site")).under(Host::Kpt).succeeds();
        let selector = "    exclude:\n    - {kind: ConfigMap, name: site}\n";
        let before =
            fleet.write("fleet/Kptfile", fleet.read("fleet/Kptfile") + selector).snapshot();
        _ = fleet.under(Host::Kpt).run();
        assert_eq!(fleet.snapshot().changed_since(&before), [""; 0]);
    }
}
