//! `render DIR`, killed at any point, loses no key, and a second run completes it.

use std::process::{Child, Stdio};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::hosts::expected::generated;
use crate::support::files::Snapshot;
use crate::support::fleet::{Fleet, Host, KEY_FILE, SOPS_CONFIG, sealed_auth};
use crate::support::objects::{PASSWORD, login, merge};
use crate::support::yaml::{self, text};

const CLUSTERS: usize = 12;

fn unrendered() -> Fleet {
    let clusters: Vec<Value> =
        (1..=CLUSTERS).map(|n| json!({"name": format!("edge-{n:02}")})).collect();
    let mut changes = sealed_auth();
    merge(&mut changes, json!({"clusters": clusters}));
    let fleet = Fleet::example(changes);
    fleet.put("fleet/git.yaml", &login());
    fleet
}

fn reset(fleet: &Fleet, state: &Snapshot) {
    fleet.remove("fleet");
    state.write_to(&fleet.path("fleet"));
}

fn start(fleet: &Fleet) -> Child {
    let mut command = fleet.command().into_command();
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn is_key(file: &str) -> bool {
    file.ends_with("/fleet-age.yaml")
}

/// Renders again: every key on disk stays, and the other files match the keys and `whole`.
#[track_caller]
fn assert_completes(fleet: &Fleet, whole: &Snapshot) {
    let before = fleet.package();
    fleet.render();
    let after = fleet.package();
    assert_eq!(after.paths(), whole.paths());
    assert_eq!(generated(&after), generated(whole));
    for (file, key) in after.0.iter().filter(|(file, _)| is_key(file)) {
        assert!(before.0.get(file).is_none_or(|old| old == key), "{file} was replaced");
        let annotations = &yaml::document(str::from_utf8(key).unwrap())["metadata"]["annotations"];
        let cluster = text(&annotations["bootstrap.fn.kpt.dev/cluster"]);
        let rules = fleet.read(&format!("fleet/profiles/{cluster}/.sops.yaml"));
        assert!(rules.contains(text(&annotations["bootstrap.fn.kpt.dev/recipient"])));
    }
    fleet.command().arg("--check").succeeds();
}

#[test]
fn a_run_that_is_killed_as_a_file_appears_is_completed_by_the_next() {
    let fleet = unrendered();
    let fresh = fleet.package();
    fleet.render();
    let whole = fleet.package();
    let new_files = whole.paths().into_iter().filter(|file| !fresh.0.contains_key(*file));
    let mut interrupted = 0;
    for watched in new_files.step_by(7) {
        reset(&fleet, &fresh);
        let watched = fleet.path("fleet").join(watched);
        let mut run = start(&fleet);
        while !watched.exists() && run.try_wait().unwrap().is_none() {
            thread::yield_now();
        }
        run.kill().unwrap();
        run.wait().unwrap();

        let partial = fleet.package();
        interrupted += usize::from(partial.paths() != whole.paths());
        let written =
            partial.changed_since(&fresh).into_iter().filter(|file| whole.0.contains_key(file));
        let (keys, others): (Vec<_>, Vec<_>) = written.partition(|file| is_key(file));
        assert!(others.is_empty() || keys.len() == CLUSTERS, "{others:?} came before a key");
        assert_completes(&fleet, &whole);
    }
    assert!(interrupted > 0, "every run ended before its kill");
    assert_eq!(fleet.open("fleet/git.yaml")["stringData"]["password"], PASSWORD);
}

/// A package with a secret source, before and after its first render.
fn first_render() -> (Fleet, Snapshot, Snapshot) {
    let fleet = Fleet::example(sealed_auth());
    let fresh = fleet.put("fleet/git.yaml", &login()).package();
    let whole = fleet.after_render().package();
    (fleet, fresh, whole)
}

/// Where the product writes `file` before it renames it.
fn temporary_path(file: &str) -> String {
    let (folder, name) = file.rsplit_once('/').unwrap_or((".", file));
    format!("fleet/{folder}/.{name}.bootstrap-cluster-tmp")
}

/// Renders `fresh` with a folder in the way of `file`, and returns the files that were written.
/// These are the files that the product writes before `file` or at the same time.
#[track_caller]
fn written_without(fleet: &Fleet, fresh: &Snapshot, file: &str) -> Vec<String> {
    reset(fleet, fresh);
    let obstacle = temporary_path(file);
    fs::create_dir_all(fleet.path(&obstacle)).unwrap();
    fleet.command().fails_with(file);
    fleet.remove(&obstacle);
    fleet.package().changed_since(fresh)
}

#[test]
fn nothing_is_written_before_the_key_and_no_copy_before_its_secret_source() {
    let (fleet, fresh, _) = first_render();
    let key = KEY_FILE.trim_start_matches("fleet/");
    assert_eq!(written_without(&fleet, &fresh, key), [""; 0]);
    assert_eq!(written_without(&fleet, &fresh, "git.yaml"), [key]);
}

#[test]
fn a_run_that_fails_at_any_file_is_completed_by_the_next() {
    let (fleet, fresh, whole) = first_render();
    for file in whole.changed_since(&fresh) {
        assert!(!written_without(&fleet, &fresh, &file).contains(&file));
        assert_completes(&fleet, &whole);
    }
}

#[test]
fn each_state_between_two_writes_is_completed() {
    let (fleet, mut state, whole) = first_render();
    let mut files = whole.changed_since(&state);
    // The product's own order: the later it writes a file, the more it has written by then.
    files.sort_by_cached_key(|file| written_without(&fleet, &state, file).len());
    for file in files {
        reset(&fleet, &state);
        let content = &whole.0[&file];
        fleet.write(&temporary_path(&file), &content[..content.len() / 2]);
        assert_completes(&fleet, &whole);
        state.0.insert(file, content.clone());
    }
}

#[test]
fn a_key_that_was_being_moved_is_kept() {
    let fleet = Fleet::example(json!({}));
    fleet.render();
    let key = fleet.cluster_key();
    let before = fleet.package();
    fleet.configure(json!({"cluster": {"key": "none"}})).render();
    let after = fleet.package();
    assert!(!fleet.exists(KEY_FILE));

    fleet.write(KEY_FILE, &before.0[KEY_FILE.trim_start_matches("fleet/")]);
    fleet.render();
    assert_eq!(fleet.package(), after);
    fleet.configure(json!({})).render();
    assert_eq!(fleet.cluster_key().identity, key.identity);
}

#[test]
fn runs_at_the_same_time_agree_on_the_keys() {
    let fleet = unrendered();
    for mut run in [start(&fleet), start(&fleet), start(&fleet)] {
        assert!(run.wait().unwrap().success());
    }
    fleet.assert_unchanged_under(Host::Folder);
    assert!(fleet.read(SOPS_CONFIG).contains(&fleet.cluster_key().recipient));
}
