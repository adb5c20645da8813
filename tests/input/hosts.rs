//! Where the host reads the file first: real kpt and kustomize.

use serde_json::json;

use crate::sample::*;
use crate::support::repo::Repo;
use crate::support::yaml;

fn kpt_package(config: &str) -> Repo {
    let repo = package(config);
    repo.write_kptfile("fleet", Some("bootstrap.yaml"));
    repo
}

fn kustomize_folder(fleet_line: &str) -> Repo {
    let function =
        "annotations:\n    config.kubernetes.io/function: 'exec: {path: bootstrap-cluster}'";
    let config = with_fleet(fleet_line).replace("annotations:", function);
    let repo = package(config + "  part: step/sync\n");
    repo.write("fleet/kustomization.yaml", "generators: [bootstrap.yaml]\n");
    repo
}

#[track_caller]
fn assert_tag(manifests: &str, tag: &str) {
    let objects = yaml::documents(manifests);
    assert_eq!(yaml::find(&objects, "GitRepository", "fleet")["spec"]["ref"], json!({"tag": tag}));
}

#[test]
fn kpt_keeps_a_tag_as_typed_in_a_file_from_windows() {
    for tag in ["1.10", "2024"] {
        let config = with_fleet(&format!("tag: {tag}")).replace('\n', "\r\n");
        let repo = kpt_package(&format!("\u{feff}{config}"));
        repo.kpt_render("fleet").succeeds();
        assert_tag(&repo.read(SYNC_FILE), tag);
    }
}

#[test]
fn the_short_form_keeps_a_tag_as_typed() {
    let repo = Repo::empty();
    let url = format!("fleet.url={URL}");
    let settings = ["cluster=edge-01", "cluster.key=none", &url, "fleet.tag=1.10"];
    repo.write("fleet/README.md", "").kpt_eval("fleet", &settings).succeeds();
    assert_tag(&repo.read(SYNC_FILE), "1.10");
}

#[test]
fn a_tag_that_kustomize_has_made_ambiguous_must_be_quoted() {
    for tag in ["1.10", "010", "2024-01-01"] {
        let refused = kustomize_folder(&format!("tag: {tag}")).kustomize_build("fleet").fails();
        refused.assert_stderr_has("spec.fleet.tag: ").assert_stderr_has("quote it");
        let quoted = kustomize_folder(&format!("tag: '{tag}'"));
        assert_tag(&quoted.kustomize_build("fleet").succeeds().stdout, tag);
    }
    assert_tag(&kustomize_folder("tag: 2024").kustomize_build("fleet").succeeds().stdout, "2024");
}

#[test]
fn kpt_shows_a_mistake_with_its_file_and_writes_nothing() {
    let repo = kpt_package(&with_spec("flx: {}"));
    let before = repo.snapshot();
    let output = repo.kpt_render("fleet").fails();
    output.assert_stderr_has(
        "bootstrap.yaml: spec.flx: there is no such field; did you mean `flux`?",
    );
    assert_eq!(repo.snapshot(), before);
}

#[test]
fn a_kptfile_that_names_no_config_is_told_how_to() {
    let repo = package(config());
    let output = repo.write_kptfile("fleet", None).kpt_render("fleet").fails();
    output.assert_stderr_has("configPath: bootstrap.yaml");
}
