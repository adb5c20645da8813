//! `flux.sync`.

use serde_json::json;

use crate::support::fleet::{Fleet, SYNC_FILE};
use crate::support::objects::{login, object};
use crate::support::yaml::text;

const OWN: &str = "sources: [{name: own, url: 'https://example.com/{cluster}.git', auth: {copy: '{cluster}-token'}}]";

fn names(fleet: &Fleet) -> Vec<String> {
    let objects = fleet.documents(SYNC_FILE).into_iter();
    objects
        .map(|object| format!("{} {}", text(&object["kind"]), text(&object["metadata"]["name"])))
        .collect()
}

#[test]
fn a_name_renames_the_root_its_credentials_and_every_reference() {
    let fleet = Fleet::example("flux: {sync: {name: flux-system}}").rendered();
    assert_eq!(names(&fleet), ["GitRepository flux-system", "Kustomization flux-system"]);
    assert_eq!(
        fleet.generated("GitRepository", "flux-system")["spec"]["secretRef"]["name"],
        "flux-system"
    );
    fleet.generated("Secret", "flux-system");
    assert_eq!(fleet.synced("fleet-apps")["sourceRef"]["name"], "flux-system");
}

#[test]
fn a_path_replaces_the_cluster_part_and_the_default_profiles() {
    let profiles =
        "profiles: {infra-controllers: [{name: a, path: /a}], apps: [{name: b, path: /b}]}";
    let fleet =
        Fleet::example(&format!("flux: {{sync: {{path: '/clusters/{{cluster}}'}}, {profiles}}}"));
    let output = fleet.render();
    assert!(
        output.stdout.contains("Git must have:\n- your manifests in ./clusters/edge-01 of"),
        "{output:?}"
    );
    assert_eq!(
        names(&fleet)[2..],
        ["Kustomization fleet-infra-controllers-a", "Kustomization fleet-apps-b"]
    );
    let last = fleet.generated("Kustomization", "fleet-apps-b");
    assert_eq!(last["spec"]["dependsOn"], json!([{"name": "fleet-infra-controllers-a"}]));
    assert_eq!(last["spec"]["path"], "./b");
    assert!(!fleet.exists("fleet/clusters") && !fleet.exists("fleet/profiles/edge-01/apps"));
}

#[test]
fn a_cluster_with_its_own_source_gets_the_fleet_repository_only_if_an_entry_uses_it() {
    let fleet =
        Fleet::example(&format!("flux: {{sync: {{source: own, path: /}}, {OWN}}}")).rendered();
    assert_eq!(
        fleet.generated("GitRepository", "fleet")["spec"]["url"],
        "https://example.com/edge-01.git"
    );
    assert_eq!(fleet.package().files_containing("fleet-git"), ["bootstrap.yaml"]);
    assert_eq!(fleet.steps()[2], "copy-edge-01-token");

    fleet
        .set("flux: {kustomizations: [{name: a, path: /a}, {name: b, source: own, path: b}]}")
        .render();
    let source_of =
        |name| fleet.generated("Kustomization", name)["spec"]["sourceRef"]["name"].take();
    assert_eq!([source_of("fleet-a"), source_of("fleet-b")], ["fleet-repo", "fleet"]);
    fleet.generated("Secret", "fleet-repo-auth");
}

#[test]
fn the_users_folder_outside_the_package_is_checked() {
    let fleet = Fleet::example("flux: {sync: {path: /clusters/prod}}");
    fleet
        .write(".git/config", "")
        .render()
        .assert_stderr_has("`../clusters/prod` has no manifests");
    fleet.put("clusters/prod/login.yaml", &login());
    fleet
        .refusal()
        .finding("error", "../clusters/prod/login.yaml", "")
        .assert_remedy_has("sops --config");
}

#[test]
fn what_flux_bootstrap_left_needs_its_name_and_the_cluster_as_owner() {
    let fleet = Fleet::example("flux: {sync: {path: /clusters/prod}}");
    let mut root =
        object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "flux-system");
    root["spec"] = json!({"path": "./clusters/prod"});
    fleet.write(".git/config", "").put("clusters/prod/flux-system/gotk-sync.yaml", &root);
    fleet.assert_refused(&[("flux.sync.name", "`flux-system`")]);
    fleet.set("flux: {sync: {name: flux-system}}").assert_refused(&[("flux.owner", "`cluster`")]);

    assert_eq!(fleet.set("flux: {owner: cluster}").render().stderr, "");
    for object in fleet.documents(SYNC_FILE) {
        assert_eq!(
            object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/ssa"],
            "IfNotPresent"
        );
    }
    assert_eq!(names(&fleet).len(), 2);
}
