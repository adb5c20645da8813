//! What `diff` says of each kind of change.

use serde_json::json;

use crate::support::command::Cmd;
use crate::support::fleet::Fleet;
use crate::support::keys::AgeKey;
use crate::support::objects::{PASSWORD, workload};
use crate::support::repo::Repo;
use crate::support::tools::product;

const SPEC: &str = "
flux: {version: v2.8.7}
groups:
  prod: {flux: {profiles: {apps: [{name: shop, path: shop/prod}]}}}
  dev: {}
clusters: [{name: a, groups: [prod]}, {name: b, groups: [prod]}, {name: c, groups: [dev]}, {name: d, groups: [dev]}]";

pub fn fleet() -> Fleet {
    let fleet = Fleet::new(SPEC);
    fleet
        .put("fleet/shop/base/web.yaml", &workload("web"))
        .put("fleet/shop/base/db.yaml", &workload("db"));
    fleet
        .write("fleet/shop/base/kustomization.yaml", "resources: [web.yaml, db.yaml]\n")
        .write("fleet/shop/prod/kustomization.yaml", "resources: [../base]\n");
    fleet.rendered()
}

/// Makes the change, renders it, and returns the command that compares the two versions.
pub fn compare(fleet: &Fleet, change: impl FnOnce(&Fleet) -> &Fleet) -> Cmd {
    fleet.write("old/.keep", "").remove("old").copy_folder(fleet.path("fleet"), "old/fleet");
    change(fleet).command_with_key().succeeds();
    product(&["diff", "--fail-on-delete"]).arg(fleet.path("old/fleet")).arg(fleet.path("fleet"))
}

/// The same for a change that needs flux, and so a process with the tests' PATH.
pub fn compare_builds(fleet: &Fleet, change: impl FnOnce(&Fleet) -> &Fleet) -> Cmd {
    compare(fleet, change).cwd(fleet.root())
}

fn after(changes: &str) -> String {
    compare(&fleet(), |fleet| fleet.set(changes)).succeeds().stdout
}

#[test]
fn an_uninstalled_profile_fails_and_comes_first() {
    let changes = "groups:
  prod: {flux: {profiles: {apps: [{name: shop, path: shop/prod, uninstall: true}]}}}
  dev: {flux: {version: v2.8.8}}";
    let printed =
        compare(&fleet(), |fleet| fleet.set(changes)).fails_with("deletes workloads").stdout;
    assert!(
        printed.starts_with("2 clusters (prod): uninstalls apps-shop, which deletes"),
        "{printed}"
    );
    assert!(printed.contains("2 clusters (dev): Flux v2.8.7 to v2.8.8\n"), "{printed}");
    assert_eq!(
        after("groups: {prod: {flux: null}}"),
        "2 clusters (prod): stops syncing apps-shop, whose workloads stay\n"
    );
}

#[test]
fn a_change_that_deletes_nothing_passes() {
    assert_eq!(after("{}"), "No cluster changes.\n");
    assert_eq!(after("flux: {version: v2.8.8}"), "4 clusters (all): Flux v2.8.7 to v2.8.8\n");
    assert_eq!(after("groups: {dev: {keyGeneration: 2}}"), "2 clusters (dev): adds a new key\n");
    assert!(after("groups: {prod: {state: absent}}").starts_with("2 clusters (prod): retired"));
    assert!(
        after("groups: {dev: {vars: {size: 2}}}")
            .starts_with("2 clusters (dev): the variable size: unset to 2")
    );
    assert!(after("fleet: {branch: next}").contains("fleet.git next instead of"));
}

#[test]
fn a_profile_that_does_not_prune_can_be_detached() {
    let fleet = fleet();
    compare(&fleet, |fleet| fleet.set("groups: {prod: {flux: {profiles: {apps: [{name: shop, path: shop/prod, prune: false}]}}}}")).succeeds();
    let printed =
        compare(&fleet, |fleet| fleet.set("groups: {prod: {flux: null}}")).succeeds().stdout;
    assert_eq!(printed, "2 clusters (prod): stops syncing apps-shop, whose workloads stay\n");
}

#[test]
fn a_changed_secret_is_named_without_its_value() {
    let fleet = Fleet::new("secrets: [{name: db, namespace: shop, from: {seal: db}}]");
    fleet.put_secret("db", json!({"password": "old"})).render();
    let printed = compare(&fleet, |fleet| fleet.put_secret("db", json!({"password": PASSWORD})))
        .succeeds()
        .stdout;
    assert!(printed.contains("Secret shop/db") && !printed.contains(PASSWORD), "{printed}");
}

#[test]
fn markdown_keeps_the_users_text_as_text() {
    let printed =
        compare(&fleet(), |fleet| fleet.set("groups: {dev: {vars: {a: '<b> *c* [d](e) @f'}}}"))
            .arg("--markdown")
            .succeeds()
            .stdout;
    assert!(
        printed.contains(
            r"- **2 clusters (dev)**: the variable a: unset to \<b\> \*c\* \[d\](e) @&#8203;f"
        ),
        "{printed}"
    );
}

#[test]
fn a_mistake_says_which_side_has_it() {
    let old = fleet();
    let new = Repo::empty();
    new.write("bootstrap.yaml", old.read("fleet/bootstrap.yaml").replace("groups:", "grups:"));
    product(&["diff"]).arg(old.path("fleet")).arg(new.root()).fails_with("in the new version");
}

#[test]
fn clusters_of_one_name_in_two_packages_are_told_apart() {
    let old = Repo::empty();
    let new = Repo::empty();
    let config =
        Fleet::new("delivery: direct\nflux: {version: v2.8.8}").read("fleet/bootstrap.yaml");
    for package in ["a", "b"] {
        old.write(
            &format!("{package}/bootstrap.yaml"),
            config.replace("path: fleet", &format!("path: {package}")),
        );
    }
    old.render(".").succeeds();
    new.copy_folder(old.root(), ".")
        .replace("a/bootstrap.yaml", "v2.8.8", "v2.8.7")
        .render(".")
        .succeeds();
    let printed = product(&["diff"]).arg(old.root()).arg(new.root()).succeeds().stdout;
    assert!(
        printed.contains("edge-01 in a: Flux v2.8.8 to v2.8.7") && !printed.contains(" in b"),
        "{printed}"
    );
}

/// What `diff` prints for a package that goes from `old` to `old` with `changes`.
fn between(old: &str, changes: &str) -> String {
    compare(&Fleet::new(old).rendered(), |fleet| fleet.set(changes)).succeeds().stdout
}

#[test]
fn a_package_does_not_differ_from_itself() {
    for spec in ["{}", "{delivery: direct, flux: {installer: operator}}", "delivery: inline"] {
        assert_eq!(between(spec, "{}"), "No cluster changes.\n", "{spec}");
    }
}

#[test]
fn a_new_dependency_is_a_change() {
    let entries = |after| {
        format!(
            "flux: {{kustomizations: [{{name: db, path: db}}, {{name: web, path: web, dependsOn: [{after}]}}]}}"
        )
    };
    assert_eq!(between(&entries(""), &entries("db")), "edge-01: changes what web waits for\n");
}

#[test]
fn a_move_to_flux_operator_names_everything_that_it_changes() {
    let printed = between("flux: {}", "flux: {installer: operator}");
    assert!(printed.contains("from now on") && !printed.contains("changes  of"), "{printed}");
}

#[test]
fn a_new_version_hides_no_other_change() {
    let chart = |version| {
        format!(
            "charts: [{{name: web, repo: 'https://charts.example.com', version: {version}, namespace: web}}]"
        )
    };
    let old = format!("flux: {{installer: operator}}\n{}", chart("1.0.0"));
    let printed =
        between(&old, &format!("flux: {{registry: example.com/flux}}\n{}", chart("1.1.0")));
    assert!(printed.contains("1.0.0 to 1.1.0") && printed.contains("registry"), "{printed}");
}

#[test]
fn a_patch_with_fluxs_ssa_annotation_does_not_hide_that_apply_is_needed() {
    let patch = "{kind: ServiceAccount, apiVersion: v1, metadata: {name: a, annotations: {kustomize.toolkit.fluxcd.io/ssa: Merge}}}";
    let old = format!(
        "{{delivery: direct, flux: {{owner: hub, version: v2.8.7, patches: [{{target: {{kind: ServiceAccount}}, patch: '{patch}'}}]}}}}"
    );
    assert!(between(&old, "flux: {version: v2.8.8}").contains("needs `bootstrap-cluster apply`"));
}

#[test]
fn a_hub_key_that_comes_or_goes_is_named() {
    let fleet = fleet();
    let [old, new] = [fleet.hub_key.recipient.clone(), AgeKey::generate().recipient];
    let added = compare(&fleet, |fleet| fleet.set(json!({"hub": {"recipients": [old, new]}})));
    assert_eq!(
        added.succeeds().stdout,
        format!("4 clusters (all): adds the hub key {new}, which can read every secret\n")
    );
    let removed = compare(&fleet, |fleet| fleet.set(json!({"hub": {"recipients": [old]}})));
    removed.succeeds().assert_says(&format!("removes the hub key {new}"));
}

#[test]
fn a_generated_file_that_differs_is_always_a_change() {
    let fleet = fleet();
    let command = compare(&fleet, |fleet| fleet);
    fleet.replace("old/fleet/hub/c.yaml", "prune: false", "prune: false\n  force: false");
    assert_eq!(command.succeeds().stdout, "c: changes generated files: hub/c.yaml\n");
}

#[test]
fn json_has_an_entry_for_each_cluster() {
    let fleet = fleet();
    let command = compare(&fleet, |fleet| fleet.set("groups: {dev: {flux: {version: v2.8.8}}}"));
    let report: serde_json::Value =
        serde_json::from_str(&command.arg("--output=json").succeeds().stdout).unwrap();
    let change = |cluster| json!({"cluster": cluster, "risk": "notable", "what": "Flux v2.8.7 to v2.8.8", "objects": []});
    assert_eq!(report, json!({"changes": [change("c"), change("d")]}));
}
