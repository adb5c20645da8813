//! The checks on a synced folder follow what Flux and kustomize read.

use serde_json::json;

use crate::support::findings::Finding;
use crate::support::fleet::Fleet;
use crate::support::objects::{secret, to_yaml, workload};

const APPS: &str = "fleet/profiles/edge-01/apps";
const UP: &str = "../../..";

fn with_files(files: &[(&str, &str)]) -> Fleet {
    let fleet = Fleet::new("hub: {resources: []}").in_checkout();
    for (file, text) in files {
        fleet.write(&resolve(file), text);
    }
    fleet
}

/// A path from the repository's root starts with `/`. Any other is in the profile.
fn resolve(file: &str) -> String {
    file.strip_prefix('/').map_or(format!("{APPS}/{file}"), str::to_owned)
}

/// Files that Flux cannot build, and the file that the warning must name.
fn unbuildable() -> Vec<(Fleet, &'static str)> {
    let map = to_yaml(&workload("a"));
    vec![
        (with_files(&[("values.yaml", "replicas: 2\n")]), "values.yaml"),
        (with_files(&[("a/kustomization.yaml", "resource: [b]\n")]), "a/kustomization.yaml"),
        (
            with_files(&[("a/kustomization.yaml", "helmCharts: [{name: b}]\n")]),
            "a/kustomization.yaml",
        ),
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
    ]
}

#[test]
fn only_what_flux_cannot_build_gets_a_warning() {
    for (fleet, file) in unbuildable() {
        let output = fleet.render();
        let named =
            |found: &Finding| found.file.ends_with(file) && found.message.contains("cannot build");
        assert!(output.findings().iter().any(named), "{file}: {}", output.stderr);
    }
    buildable().iter().for_each(|fleet| assert_eq!(fleet.render().stderr, ""));
}

#[test]
fn a_secret_in_clear_is_found_through_bases_patches_and_generators() {
    let clear = to_yaml(&secret("shop", "db", json!({"password": "a"})));
    let base = "resources: [db.yaml]\n";
    for (kustomization, file, more) in [
        (
            format!("resources: [{UP}/base]"),
            "/fleet/base/db.yaml",
            "/fleet/base/kustomization.yaml",
        ),
        (format!("resources: [{UP}/../base]"), "/base/db.yaml", "/base/kustomization.yaml"),
        (format!("patches: [{{path: {UP}/db.yaml}}]"), "/fleet/db.yaml", "/unused"),
        ("secretGenerator: [{name: a, envs: [db.env]}]".to_owned(), "db.env", "/unused"),
        ("secretGenerator: [{name: a, files: [key=db.txt]}]".to_owned(), "db.txt", "/unused"),
        ("secretGenerator: [{name: a, literals: [a=b]}]".to_owned(), "/unused", "/unused"),
    ] {
        let kustomization =
            format!("{}\n", kustomization.replace("resources: [", "resources: [profile.yaml, "));
        let listed =
            if kustomization.starts_with("resources") { "" } else { "resources: [profile.yaml]\n" };
        let fleet = with_files(&[
            ("kustomization.yaml", &(kustomization + listed)),
            (more, base),
            (file, &clear),
        ]);
        let output = fleet.render();
        output.assert_stderr_has("in clear");
        assert!(
            file == "/unused" || output.stderr.contains(file.rsplit('/').next().unwrap()),
            "{}",
            output.stderr
        );
    }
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
            assert!(!flux_can_build(fleet.after_render()), "{file}");
        }
        // The flux program does not see a `.sourceignore` above the folder, as the controller does.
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
            for file in a.env values.yaml whole.yaml; do sops encrypt -i $file; done
            sops encrypt -i --encrypted-regex '^data$' map.yaml",
            other.recipient
        );
        fleet.bash(&other, &script).succeeds();
        assert_eq!(fleet.run_sops_commands(&fleet.render(), &other), 5);
        fleet.assert_up_to_date();
        for file in ["a.env", "clear.env", "values.yaml", "map.yaml", "whole.yaml"] {
            fleet.cluster_key().sops().arg("decrypt").arg(fleet.path(&resolve(file))).succeeds();
        }
    }
}

#[test]
fn a_symbolic_link_is_reported_since_flux_drops_it() {
    let fleet = with_files(&[("/shared.yaml", &to_yaml(&workload("a")))]).rendered();
    std::os::unix::fs::symlink(fleet.path("shared.yaml"), fleet.path(&resolve("a.yaml"))).unwrap();
    fleet.render().assert_stderr_has("a.yaml: this is a symbolic link");
}

#[test]
fn a_value_in_clear_is_found_inside_a_sealed_file() {
    let sealed = |metadata: &str, value: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: a, {metadata}}}\nstringData: {{a: '{value}'}}\nsops: {{encrypted_regex: stringData, kms: [{{arn: a}}]}}\n"
        )
    };
    let ciphertext = "ENC[AES256_GCM,data:YQ==,type:str]";
    let copy = "annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter2}";
    let beside = format!(
        "{}---\n{}",
        sealed("", ciphertext),
        to_yaml(&secret("", "b", json!({"a": "hunter2"})))
    );
    let dotenv = format!("A={ciphertext}\nB=hunter2\nsops_unencrypted_suffix=_unencrypted\n");
    let generator = "secretGenerator: [{name: a, envs: [a.env]}]\n";
    for (files, words) in [
        (vec![("a.yaml", &*sealed("", "hunter2"))], "`a` is in clear"),
        (vec![("a.yaml", &sealed(copy, ciphertext))], "last-applied-configuration"),
        (vec![("a.yaml", &beside)], "move it to its own file"),
        (vec![("a/kustomization.yaml", generator), ("a/a.env", &dotenv)], "has a line in clear"),
    ] {
        let output = with_files(&files).render();
        assert!(output.stderr.contains(words) && !output.stderr.contains("hunter2"), "{output:?}");
    }
    assert_eq!(with_files(&[("a.yaml", &sealed("", ciphertext))]).render().stderr, "");
}
