//! The committed examples match what the current code renders from their configs.

use std::fs;

use serde_json::json;

use crate::hosts::expected::{RECIPIENT, expected, generated};
use crate::support::files::{self, Snapshot};
use crate::support::fleet::{Fleet, Host};
use crate::support::keys::AgeKey;
use crate::support::objects::secret;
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

fn committed_config(name: &str) -> String {
    with_real_key(&files::read(&checkout("fn-config").join(name)))
}

/// Nothing can be sealed to the recipient of an example.
fn with_real_key(config: &str) -> String {
    RECIPIENT.replace_all(config, AgeKey::generate().recipient).into_owned()
}

#[test]
fn every_rendered_package_is_up_to_date() {
    for name in rendered_packages() {
        Repo::empty().copy_testdata(&name, &name).render(&name).arg("--check").succeeds();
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
fn the_quickstart_and_the_minimal_config_generate_the_example() {
    for config in ["testdata/quickstart/bootstrap.yaml", "fn-config/minimal.yaml"] {
        let repo = Repo::empty();
        repo.write("bootstrap.yaml", with_real_key(&files::read(&checkout(config))));
        repo.render(".").succeeds();
        assert_eq!(generated(&repo.snapshot()), expected(), "{config}");
    }
}

mod with_tools {
    use super::*;

    #[test]
    fn every_rendered_package_is_unchanged_by_kpt() {
        for name in rendered_packages() {
            let repo = Repo::empty();
            let before = repo.copy_testdata(&name, &name).snapshot();
            repo.kpt_render(&name).succeeds();
            assert_eq!(repo.snapshot().changed_since(&before), [""; 0]);
        }
    }

    #[test]
    fn the_short_form_config_generates_the_example() {
        let repo = Repo::empty();
        repo.write("config.yaml", committed_config("short-form.yaml"));
        fs::create_dir(repo.path("fleet")).unwrap();
        let eval =
            ["fn", "eval", "fleet", "--exec", "bootstrap-cluster", "--fn-config", "config.yaml"];
        repo.tool("kpt").args(eval).succeeds();
        assert_eq!(generated(&Snapshot::of(&repo.path("fleet"))), expected());
    }

    #[test]
    fn the_ssh_and_mirror_configs_render_beside_their_secret() {
        let values = json!({"identity": "a", "known_hosts": "b", "ca.crt": "c"});
        for (config, absent) in [("ssh.yaml", "https://"), ("mirrors.yaml", "oci://ghcr.io")] {
            let fleet = Fleet::example(json!({}));
            fleet.write("fleet/bootstrap.yaml", committed_config(config));
            fleet.put("fleet/git.yaml", &secret("", "fleet-git", values.clone()));
            fleet.under(Host::Kpt).succeeds();
            let mut package = fleet.package();
            package.0.remove("bootstrap.yaml");
            assert!(package.0.contains_key("bootstrap/edge-01/secrets/fleet-auth.yaml"));
            assert_eq!(package.files_containing(absent), [""; 0]);
        }
    }
}
