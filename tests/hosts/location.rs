//! One config has one place, from whichever folder `render` is run.

use std::fs::File;
use std::process::Stdio;
use std::thread;

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::fleet::at_root::{CONFIG, KEY_FILE};
use crate::support::objects::workload;

/// The config in `file`, with this `fleet.path`.
fn placed(file: &str, path: &str) -> Fleet {
    let fleet = Fleet::at_root(json!({"fleet": {"path": path}}));
    let config = fleet.read(CONFIG);
    fleet.remove(CONFIG).write(file, config);
    fleet
}

fn keys(fleet: &Fleet) -> Vec<String> {
    let files = fleet.snapshot().0.into_keys();
    files.filter(|file| file.ends_with("/fleet-age.yaml")).collect()
}

#[test]
fn a_new_package_below_a_rendered_one_gets_its_own_folder() {
    let fleet = Fleet::at_root("{}").in_checkout().rendered();
    let mut config = fleet.document(CONFIG);
    (config["metadata"]["name"], config["spec"]["fleet"]["path"]) = ("b".into(), "sites/b".into());
    assert_eq!(fleet.put("sites/b/b.yaml", &config).render().stderr, "");
    assert_eq!(keys(&fleet), [KEY_FILE, "sites/b/bootstrap/b/secrets/fleet-age.yaml"]);
}

#[test]
fn a_rendered_cluster_stays_where_its_key_is_when_fleet_path_changes() {
    let fleet = placed("configs/edge.yaml", ".").in_checkout().rendered();
    fleet.replace("configs/edge.yaml", "path: .", "path: configs");
    fleet.repo.render("configs").succeeds().assert_stderr_has("set this field to `.`");
    assert_eq!(keys(&fleet), [KEY_FILE]);
}

#[test]
fn a_package_has_only_its_own_krmignore() {
    for start in [".", "fleet"] {
        let fleet = placed("fleet/edge.yaml", "fleet");
        let other = fleet.read("fleet/edge.yaml").replace("name: edge", "name: old");
        fleet
            .write("fleet/old.yaml", other)
            .write("fleet/.krmignore", "old.yaml\n")
            .write(".krmignore", "hub/\n");
        fleet.repo.render(start).succeeds();
        assert_eq!(keys(&fleet), [format!("fleet/{KEY_FILE}")]);
    }
}

/// The kernel lists a process that is blocked as `1: -> FLOCK ADVISORY WRITE <pid> ...`.
fn waits_for_a_lock(pid: u32) -> bool {
    let locks = std::fs::read_to_string("/proc/locks").unwrap();
    locks.lines().any(|line| line.contains("->") && line.contains(&format!(" {pid} ")))
}

#[test]
fn a_run_waits_for_one_on_the_same_package_from_any_folder() {
    for (locked, start) in [(".", "fleet/configs"), ("fleet", "."), ("fleet", "fleet/configs")] {
        let fleet = placed("fleet/configs/edge.yaml", "fleet");
        // What another run holds: its folder exclusively, and those above it shared.
        let root = File::open(fleet.root()).unwrap();
        let folder = File::open(fleet.path(locked)).unwrap();
        folder.lock().unwrap();
        _ = root.try_lock_shared();
        let mut run =
            fleet.repo.render(start).into_command().stdout(Stdio::null()).spawn().unwrap();
        while !waits_for_a_lock(run.id()) {
            assert_eq!(
                run.try_wait().unwrap(),
                None,
                "{locked} did not hold back a run on {start}"
            );
            thread::yield_now();
        }
        assert_eq!(keys(&fleet), [""; 0]);
        drop((root, folder));
        assert!(run.wait().unwrap().success());
    }
}

#[test]
fn a_wrong_fleet_path_gets_a_warning_only_in_a_checkout_of_the_fleet_repository() {
    for (remote, warns) in
        [("", true), ("url = git@work:Acme/fleet", true), ("url = https://example.com/a/b", false)]
    {
        let fleet = placed("prod/edge.yaml", "staging");
        let output = fleet.write(".git/config", remote).repo.render("prod").succeeds();
        assert_eq!(output.stderr.contains("set this field to `prod`"), warns, "{remote}");
    }
}

#[test]
fn no_key_is_written_where_git_would_ignore_it() {
    for (file, pattern) in [
        (".gitignore", "secrets/"),
        ("fleet/bootstrap/.gitignore", "*-age.yaml"),
        (".git/info/exclude", "/fleet/bootstrap"),
    ] {
        let fleet = Fleet::new("{}").in_checkout();
        fleet.write(file, pattern);
        fleet.refusal().assert_stderr_has("fleet-age.yaml: Git ignores this file");
    }
    let fleet = Fleet::new("{}").in_checkout();
    fleet.write(".gitignore", "secrets/\nkeys/\n").write("fleet/.gitignore", "!secrets/\n");
    assert_eq!(fleet.render().stderr, "");
    fleet.set("cluster: {key: none}").refusal().assert_stderr_has("keys/edge-01.yaml");
}

#[test]
fn a_cluster_may_not_sync_what_is_generated_for_another() {
    for path in ["clusters/b", "profiles/b", "profiles/b/apps"] {
        let a = json!({"name": "a", "overrides": {"flux": {"kustomizations": [{"name": "x", "path": path}]}}});
        let fleet = Fleet::at_root(json!({"clusters": [a, {"name": "b"}]}));
        fleet.assert_refused(&[("kustomizations[0].path", "generated for b")]);
        fleet.configure("clusters: [{name: b}]").render();
        fleet
            .configure(json!({"clusters": [a]}))
            .assert_refused(&[("kustomizations[0].path", "generated for b")]);
    }
}

#[test]
fn no_generated_path_is_one_that_flux_leaves_out() {
    let fleet = Fleet::at_root(
        "{cluster: cloudbuild, flux: {kustomizations: [{name: cloudbuild, path: a}]}}",
    );
    fleet.put("a/a.yaml", &workload("a")).render();
    assert!(fleet.snapshot().paths().iter().all(|file| !file.ends_with("/cloudbuild.yaml")));
    Fleet::at_root("cluster: a.zip").refusal().assert_stderr_has("Flux's sources leave out");
    Fleet::at_root("fleet: {path: .github/fleet}").assert_refused(&[("fleet.path", "leave out")]);
}

#[test]
fn a_file_that_only_mentions_the_kind_or_the_annotations_is_skipped() {
    let script = "jobs:\n  a:\n    steps:\n    - run: |\n        cat <<END\n        kind: ClusterBootstrap\n        bootstrap.fn.kpt.dev/id: key\n";
    let fleet = Fleet::at_root("{}");
    fleet.write("ci.yaml", script).write("broken.yaml", "note: [kind ClusterBootstrap\n");
    assert_eq!(fleet.render().stderr, "");
}

#[test]
fn a_config_that_has_left_its_package_gets_no_second_key() {
    let fleet = placed("sites/edge/edge.yaml", "sites/edge").in_checkout().rendered();
    let config = fleet.read("sites/edge/edge.yaml");
    fleet.remove("sites/edge/edge.yaml").write("configs/edge.yaml", config);
    fleet.assert_refused(&[("fleet.path", "would get a second key")]);
}

#[test]
fn a_key_that_git_ignores_is_an_error_in_every_run() {
    for pattern in ["*-age.yaml", "fleet/"] {
        let fleet = Fleet::new("{}").in_checkout().rendered();
        assert_eq!(fleet.write(".gitignore", pattern).refusal().codes(), ["ignored-file"]);
    }
}

mod slow {
    use super::*;

    #[test]
    fn the_package_is_the_same_from_above_inside_and_below() {
        let folders = [".", "sites", "sites/edge", "sites/edge/configs"];
        for path in ["sites/edge", "sites/{cluster}", "./sites/edge/"] {
            for (first, is_checkout) in
                folders.into_iter().flat_map(|first| [(first, true), (first, false)])
            {
                let fleet = placed("sites/edge/configs/edge.yaml", path);
                let fleet = if is_checkout { fleet.in_checkout() } else { fleet };
                assert_eq!(fleet.repo.render(first).succeeds().stderr, "");
                assert_eq!(keys(&fleet), [format!("sites/edge/{KEY_FILE}")], "{path} from {first}");
                for later in folders.into_iter().chain(["sites/edge/hub"]) {
                    fleet.repo.render(later).arg("--check").succeeds();
                }
            }
        }
    }
}
