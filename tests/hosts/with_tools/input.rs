//! Input that real kpt or kustomize parses before the function does.

use serde_json::json;

use crate::support::fleet::text::*;
use crate::support::fleet::{Fleet, Host, SYNC_FILE, URL};
use crate::support::repo::Repo;
use crate::support::yaml;

fn kustomize_folder(fleet_line: &str) -> Fleet {
    let function =
        "annotations:\n    config.kubernetes.io/function: 'exec: {path: bootstrap-cluster}'";
    let config = with_fleet(fleet_line).replace("annotations:", function);
    let fleet = Fleet::from_text(config + "  part: step/sync\n");
    fleet.write("fleet/kustomization.yaml", "generators: [bootstrap.yaml]\n");
    fleet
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
        let fleet = Fleet::from_text(format!("\u{feff}{config}")).with_kptfile();
        fleet.kpt_render("fleet").succeeds();
        assert_tag(&fleet.read(SYNC_FILE), tag);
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
    let fleet = Fleet::from_text(with_spec("flx: {}")).with_kptfile();
    let error = fleet.refusal_under(Host::Kpt).finding("error", "bootstrap.yaml", "spec.flx");
    assert!(error.message.contains("unknown field; did you mean `flux`?"), "{error:?}");
}

#[test]
fn a_kptfile_that_names_no_config_is_told_how_to() {
    let fleet = Fleet::from_text(config());
    let output = fleet.write_kptfile("fleet", None).kpt_render("fleet").fails();
    output.assert_stderr_has("configPath: bootstrap.yaml");
}
