//! Real packages come out as they went in, with a cluster's bootstrap beside them.

use std::fs;
use std::path::PathBuf;

use crate::data;
use crate::support::files::{self, Snapshot};
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::tools::{checkout, function};
use crate::support::yaml::{self, text};

/// Each package in a repository's folder `fleet`, and the minimal config beside that.
fn each_package() -> impl Iterator<Item = (PathBuf, Repo)> {
    let folders: Vec<PathBuf> =
        fs::read_dir(data("packages")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders.into_iter().map(|folder| {
        let repo = Repo::empty();
        repo.copy_folder(&folder, "fleet");
        let minimal = files::read(&checkout("fn-config/minimal.yaml"));
        repo.write("config.yaml", minimal.replace("  hub:\n", "  hub:\n    resources: []\n"));
        (folder, repo)
    })
}

fn assert_only_added_to(before: &Snapshot, after: &Snapshot) {
    let mut changed = after.changed_since(before);
    assert!(changed.contains(&"fleet/hub/edge-01.yaml".to_owned()));
    changed.retain(|file| before.0.contains_key(file));
    assert_eq!(changed, [""; 0]);
}

#[test]
fn the_items_that_kpt_sends_come_back_byte_for_byte() {
    for (folder, repo) in each_package() {
        let source = ["fn", "source", "fleet", "--fn-config", "config.yaml"];
        let input = repo.tool("kpt").args(source).succeeds().stdout;
        let (_, rest) = input.split_once("\nitems:\n").unwrap();
        let (items, _) = rest.rsplit_once("\nfunctionConfig:\n").unwrap();
        let output = function(&input).succeeds().stdout;
        assert!(output.contains(&format!("\nitems:\n{items}\n")), "{}", folder.display());
        assert!(output.contains("name: edge-01-sync"), "{}", folder.display());
    }
}

#[test]
fn the_folder_command_changes_no_file_of_theirs() {
    for (_, repo) in each_package() {
        let before = repo.write("fleet/bootstrap.yaml", repo.read("config.yaml")).snapshot();
        repo.render("fleet").succeeds();
        assert_only_added_to(&before, &repo.snapshot());
    }
}

#[test]
fn under_kpt_their_files_are_as_after_a_function_that_does_nothing() {
    for (_, repo) in each_package() {
        let eval = |program: &str| {
            let eval = ["fn", "eval", "fleet", "--fn-config", "config.yaml", "--exec", program];
            repo.tool("kpt").args(eval).succeeds();
            repo.snapshot()
        };
        assert_only_added_to(&eval("cat"), &eval("bootstrap-cluster"));
    }
}

#[test]
fn a_cluster_is_bootstrapped_in_the_pipeline_of_a_real_package() {
    let repo = Repo::empty();
    let hub = AgeKey::generate();
    repo.copy_folder(data("packages/kpt-cert-manager-basic"), "fleet");
    let pipeline =
        "pipeline:\n  mutators:\n  - exec: bootstrap-cluster\n    configPath: bootstrap.yaml\n";
    repo.write("fleet/Kptfile", repo.read("fleet/Kptfile") + pipeline);
    let minimal = files::read(&checkout("fn-config/minimal.yaml"));
    let config = minimal.replace("  hub:\n", "  hub:\n    resources: []\n");
    let example_key = yaml::document(&config)["spec"]["hub"]["recipients"][0].take();
    repo.write("fleet/bootstrap.yaml", config.replace(text(&example_key), &hub.recipient));
    repo.kpt_render("fleet").succeeds();

    let secret = hub.decrypt(&repo.read("fleet/bootstrap/edge-01/secrets/fleet-age.yaml"));
    let key = AgeKey::parse(text(&secret["stringData"]["age.agekey"]));
    assert!(repo.read("fleet/profiles/edge-01/.sops.yaml").contains(&key.recipient));
    let for_the_hub = yaml::documents(&repo.kustomize_build("fleet").succeeds().stdout);
    assert_eq!(for_the_hub.len(), repo.documents("fleet/hub/edge-01.yaml").len());
    let rendered = repo.snapshot();
    repo.kpt_render("fleet").succeeds();
    assert_eq!(repo.snapshot().changed_since(&rendered), [""; 0]);
}
