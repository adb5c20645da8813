//! The committed examples are what today's binary makes of their configs.

use std::fs;

use serde_json::json;

use crate::fixture::{Fleet, Host, secret};
use crate::objects::{comparable, expected, expected_in, generated, names};
use crate::support::files::{self, Snapshot};
use crate::support::repo::Repo;
use crate::support::tools::checkout;

/// The folders of testdata/ that are committed with their output.
fn rendered_packages() -> Vec<String> {
    let entries = fs::read_dir(checkout("testdata")).unwrap().map(Result::unwrap);
    let rendered = entries.filter(|entry| {
        let has = |file: &str| entry.path().join(file).exists();
        has("Kptfile") && has("kustomization.yaml") && entry.file_name() != "quickstart"
    });
    let names: Vec<String> =
        rendered.map(|entry| entry.file_name().into_string().unwrap()).collect();
    assert!(names.contains(&"flux".to_owned()));
    names
}

fn example_config(name: &str) -> String {
    files::read(&checkout("fn-config").join(name))
}

#[test]
fn every_rendered_package_is_up_to_date_and_unchanged_by_kpt() {
    for name in rendered_packages() {
        let repo = Repo::empty();
        let before = repo.copy_testdata(&name, &name).snapshot();
        repo.render(&name).arg("--check").succeeds();
        repo.kpt_render(&name).succeeds();
        assert_eq!(repo.snapshot().changed_since(&before), [""; 0]);
    }
}

#[test]
fn no_example_holds_a_private_key() {
    for folder in ["testdata", "fn-config"] {
        let files = Snapshot::of(&checkout(folder));
        assert_eq!(files.files_containing("AGE-SECRET-KEY-1"), [""; 0]);
        assert_eq!(files.files_containing("PRIVATE KEY-----"), [""; 0]);
    }
}

#[test]
fn the_quickstart_and_the_minimal_config_give_the_example() {
    for config in ["testdata/quickstart/bootstrap.yaml", "fn-config/minimal.yaml"] {
        let repo = Repo::empty();
        repo.write("bootstrap.yaml", files::read(&checkout(config))).render(".").succeeds();
        assert_eq!(generated(&repo.snapshot()), expected(), "{config}");
    }
}

#[test]
fn the_short_form_config_gives_the_example() {
    let repo = Repo::empty();
    repo.write("config.yaml", example_config("short-form.yaml"));
    fs::create_dir(repo.path("fleet")).unwrap();
    let eval = ["fn", "eval", "fleet", "--exec", "bootstrap-cluster", "--fn-config", "config.yaml"];
    repo.tool("kpt").args(eval).succeeds();
    assert_eq!(generated(&Snapshot::of(&repo.path("fleet"))), expected());
}

#[test]
fn the_ssh_and_mirror_configs_render_beside_their_secret() {
    let values = json!({"identity": "a", "known_hosts": "b", "ca.crt": "c"});
    for (config, absent) in [("ssh.yaml", "https://"), ("mirrors.yaml", "oci://ghcr.io")] {
        let fleet = Fleet::new();
        fleet.write("fleet/bootstrap.yaml", example_config(config));
        fleet.put("fleet/git.yaml", &secret("fleet-git", values.clone()));
        fleet.under(Host::Kpt).succeeds();
        let mut package = fleet.package();
        package.0.remove("bootstrap.yaml");
        assert!(package.0.contains_key("bootstrap/edge-01/secrets/fleet-auth.yaml"));
        assert_eq!(package.files_containing(absent), [""; 0]);
    }
}

#[test]
fn the_generator_config_gives_the_hub_part() {
    let repo = Repo::empty();
    repo.write("bootstrap.yaml", example_config("kustomize-generator.yaml"));
    repo.write("kustomization.yaml", "generators: [bootstrap.yaml]\n");
    assert_eq!(comparable(&repo.kustomize_build(".").succeeds().stdout), expected_in("hub/"));
}

#[test]
fn the_kustomize_example_builds_two_parts_from_one_config() {
    let repo = Repo::empty();
    repo.copy_testdata("kustomize", ".");
    let built = |folder: &str| comparable(&repo.kustomize_build(folder).succeeds().stdout);
    assert_eq!(names(&built("hub")), names(&expected_in("hub/")));
    assert_eq!(built("secrets"), expected_in("bootstrap/edge-01/secrets/"));
}
