//! The checks on a synced folder follow what Flux and kustomize read.

use serde_json::json;

use crate::support::findings::Finding;
use crate::support::fleet::Fleet;
use crate::support::objects::{secret, to_yaml, workload};

const APPS: &str = "fleet/profiles/edge-01/apps";

fn with_files(files: &[(&str, &str)]) -> Fleet {
    let fleet = Fleet::new("hub: {resources: []}").in_checkout().rendered();
    for (file, text) in files {
        fleet.write(&resolve(file), text);
    }
    fleet
}

/// A path from the repository's root starts with `/`. Any other is in the profile.
fn resolve(file: &str) -> String {
    file.strip_prefix('/').map_or(format!("{APPS}/{file}"), str::to_owned)
}

/// Files that Flux cannot build, and the file that the error must name.
fn unbuildable() -> Vec<(Fleet, &'static str)> {
    let map = to_yaml(&workload("a"));
    vec![
        (with_files(&[("values.yaml", "replicas: 2\n")]), "values.yaml"),
        (
            with_files(&[
                ("a/kustomization.yaml", "resources: [b]\n"),
                ("a/b/kustomization.yaml", "resources: [..]\n"),
            ]),
            "a/kustomization.yaml",
        ),
        (with_files(&[("deep/a.yml", "a: [\n")]), "a.yml"),
        (with_files(&[("a.yaml", "apiVersion: v1\nkind: ConfigMap\n")]), "a.yaml"),
        (with_files(&[("a.yaml", &map), ("b/b.yaml", &map)]), "b.yaml"),
        (
            with_files(&[("shop/kustomization.yaml", "resources: [gone.yaml]\n")]),
            "shop/kustomization.yaml",
        ),
        (
            with_files(&[("shop/kustomization.yaml", "resources: [b]\n"), ("shop/b/b.yaml", &map)]),
            "shop/kustomization.yaml",
        ),
        (
            with_files(&[(
                "shop/kustomization.yaml",
                "secretGenerator: [{name: a, envs: [a.env]}]\n",
            )]),
            "shop/kustomization.yaml",
        ),
        (
            with_files(&[(
                "a/kustomization.yaml",
                "configMapGenerator: [{name: a, files: [b]}]\n",
            )]),
            "a/kustomization.yaml",
        ),
        (with_files(&[("a/kustomization.yaml", "patches: [{path: b}]\n")]), "a/kustomization.yaml"),
        (
            with_files(&[("values.yaml", "a: 1\n"), ("/fleet/.krmignore", "values.yaml\n")]),
            "values.yaml",
        ),
    ]
}

fn buildable() -> Vec<Fleet> {
    let generator = "resources: [profile.yaml]\nconfigMapGenerator: [{name: a, namespace: b, files: [values.yaml]}]\n";
    vec![
        with_files(&[("kustomization.yaml", generator), ("values.yaml", "a: 1\n")]),
        with_files(&[("empty.yaml", "# nothing\n"), ("notes.json", "{}"), ("README.md", "a: [")]),
        with_files(&[("values.yaml", "a: 1\n"), ("/.sourceignore", "values.yaml\n")]),
        with_files(&[("values.yaml", "a: 1\n"), ("/.gitignore", "values.yaml\n")]),
    ]
}

#[test]
fn only_what_flux_cannot_build_is_refused() {
    for (fleet, file) in unbuildable() {
        let output = fleet.refusal();
        assert_eq!(output.codes(), ["broken-folder"], "{file}");
        let named =
            |found: &Finding| found.file.ends_with(file) && found.message.contains("cannot build");
        assert!(output.findings().iter().any(named), "{file}: {}", output.stderr);
    }
    for fleet in buildable() {
        assert_eq!(fleet.render().stderr, "");
    }
}

#[test]
fn a_listed_file_that_git_ignores_is_refused() {
    for kustomization in
        ["resources: [b.yaml]\n", "secretGenerator: [{name: a, files: [b.yaml]}]\n"]
    {
        let fleet = with_files(&[
            ("a/kustomization.yaml", kustomization),
            ("a/b.yaml", &to_yaml(&secret("shop", "db", json!({"password": "a"})))),
            ("/.gitignore", "b.yaml\n"),
        ]);
        let error = fleet.refusal().only_error();
        assert!(
            error.code == "broken-folder" && error.message.contains("Git ignores"),
            "{error:?}"
        );
    }
}

#[test]
fn a_merge_conflict_in_any_file_that_flux_reads_is_named_once_with_its_line() {
    let conflict = "<<<<<<< HEAD\r\na: b\r\n=======\r\na: c\r\n>>>>>>> other\r\n";
    let text = format!("apiVersion: v1\r\nkind: ConfigMap\r\n{conflict}");
    for (kustomization, file) in [
        ("", "a/kustomization.yaml"),
        ("resources: [b.yaml]", "a/b.yaml"),
        ("resources: [../../../../../b.yaml]", "/b.yaml"),
        ("patches: [{path: b.yaml}]", "a/b.yaml"),
        ("configMapGenerator: [{name: a, files: [b.conf]}]", "a/b.conf"),
    ] {
        let fleet = with_files(&[("a/kustomization.yaml", kustomization), (file, &text)]);
        let error = fleet.refusal().only_error();
        assert!(error.code == "merge-conflict" && error.file.ends_with(file), "{error:?}");
        assert_eq!(error.position, Some((3, 1)));
    }
    let fleet = with_files(&[("/fleet/capi/a.yaml", &to_yaml(&workload("a")))]);
    fleet.set("hub: {resources: [capi/a.yaml]}").after_render().write("fleet/capi/a.yaml", text);
    assert_eq!(fleet.refusal().codes(), ["merge-conflict"]);
}

mod with_tools {
    use super::*;
    use crate::support::keys::AgeKey;

    fn flux_can_build(fleet: &Fleet) -> bool {
        let build = fleet.tool("flux").args([
            "build",
            "kustomization",
            "fleet-apps",
            "--dry-run",
            "--path",
            APPS,
        ]);
        build.arg("--kustomization-file=fleet/clusters/edge-01/apps.yaml").run().success()
    }

    #[test]
    fn flux_agrees_about_which_folders_it_can_build() {
        for (fleet, file) in unbuildable() {
            assert!(!flux_can_build(&fleet), "{file}");
        }
        // The flux program sees neither a `.sourceignore` above the folder, nor what a commit has.
        assert!(buildable()[..2].iter().all(|fleet| flux_can_build(fleet.after_render())));
    }

    #[test]
    fn each_file_that_the_cluster_cannot_decrypt_is_named_and_its_command_fixes_it() {
        let mut map = workload("a");
        map["data"] = json!({"a": "b"});
        let kustomization = "resources: [profile.yaml, map.yaml, whole.yaml]\nsecretGenerator: [{name: a, envs: [a.env, clear.env], files: [v=values.yaml]}]\n";
        let whole = to_yaml(&secret("shop", "db", json!({"password": "a"})));
        let fleet = with_files(&[
            ("kustomization.yaml", kustomization),
            ("a.env", "A=b\n"),
            ("clear.env", "B=c\n"),
            ("values.yaml", "a: b\n"),
            ("map.yaml", &to_yaml(&map)),
            ("whole.yaml", &whole),
        ]);
        let other = AgeKey::generate();
        let script = format!(
            "cd profiles/edge-01/apps; export SOPS_AGE_RECIPIENTS={}
            for file in a.env values.yaml whole.yaml; do sops --config /dev/null encrypt -i $file; done
            sops --config /dev/null encrypt -i --encrypted-regex '^data$' map.yaml",
            other.recipient
        );
        fleet.bash(&other, &script).succeeds();
        assert_eq!(fleet.run_sops_commands(&fleet.refusal(), &other), 2);
        fleet.bash(&other, "bootstrap-cluster rekey").succeeds();
        fleet.assert_up_to_date();
        for file in ["a.env", "clear.env", "values.yaml", "map.yaml", "whole.yaml"] {
            fleet.cluster_key().sops().arg("decrypt").arg(fleet.path(&resolve(file))).succeeds();
        }
    }
}

#[test]
fn a_symbolic_link_is_reported_since_flux_drops_it() {
    let fleet = with_files(&[("/shared.yaml", &to_yaml(&workload("a")))]);
    std::os::unix::fs::symlink(fleet.path("shared.yaml"), fleet.path(&resolve("a.yaml"))).unwrap();
    fleet.refusal().assert_stderr_has("a.yaml: this is a symbolic link");
}
