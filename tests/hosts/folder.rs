//! `render DIR` and `render DIR --check`.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use serde_json::json;

use crate::hosts::expected::{expected, generated};
use crate::support::command::Output;
use crate::support::fleet::{CONFIG, Fleet, HUB_FILE, example_config, sealed_auth};
use crate::support::objects::{PASSWORD, kptfile, login};
use crate::support::repo::Repo;

fn check(fleet: &Fleet) -> Output {
    let before = fleet.snapshot();
    let output = fleet.command().arg("--check").run();
    assert_eq!(fleet.snapshot(), before);
    output
}

fn expected_files() -> Vec<String> {
    expected().into_keys().map(|file| format!("fleet/{file}")).collect()
}

#[test]
fn a_folder_needs_no_kptfile() {
    let fleet = Fleet::example(json!({}));
    fleet.remove("fleet/Kptfile");
    let output = fleet.render();
    assert_eq!(generated(&fleet.package()), expected());
    assert!(output.stdout.contains("created hub/edge-01.yaml\n"), "{output:?}");
    assert!(output.stdout.contains("The hub must already have"), "{output:?}");
    assert!(fleet.render().stdout.starts_with("No file changed."));
}

#[test]
fn files_that_are_not_krm_are_skipped() {
    let fleet = Fleet::example(json!({}));
    fleet.write("fleet/values.yaml", "replicas: 3\n").write("fleet/list.json", "[1]");
    fleet.write("fleet/chart/templates/a.yaml", "{{- if .Values.a }}\nkind: [\n");
    fleet.write("fleet/binary.yaml", [0xff, 0, 0xfe]).write("fleet/empty.yaml", "");
    assert_eq!(fleet.changes(), expected_files());
}

#[test]
fn what_krmignore_lists_is_neither_read_nor_overwritten() {
    let fleet = Fleet::example(json!({}));
    let draft = example_config(&fleet.hub_key, json!({"hub": {"recipients": ["no key"]}}));
    fleet.put("fleet/drafts/bootstrap.yaml", &draft);
    fleet.refusal().assert_stderr_has("drafts/bootstrap.yaml");
    fleet
        .write("fleet/.krmignore", "# not yet\ndrafts/\nhub/*.yaml\n")
        .write(HUB_FILE, "mine: true\n");
    fleet.refusal().assert_stderr_has("hub/edge-01.yaml").assert_stderr_has("ignored");
    fleet.remove(HUB_FILE);
    fleet.refusal().assert_stderr_has(".krmignore");
    fleet.write("fleet/.krmignore", "drafts/\n");
    assert_eq!(fleet.changes(), expected_files());
}

#[test]
fn only_files_that_change_are_written_and_each_by_a_rename() {
    let fleet = Fleet::example(json!({}));
    fleet.render();
    let stamps = || -> BTreeMap<String, _> {
        let stamp = |file: String| {
            let metadata = fs::metadata(fleet.path(&file)).unwrap();
            (file, (metadata.ino(), metadata.modified().unwrap(), metadata.mode()))
        };
        fleet.snapshot().0.into_keys().map(stamp).collect()
    };
    fleet.configure(json!({"flux": {"version": "v2.7.5"}}));
    fs::set_permissions(fleet.path(HUB_FILE), Permissions::from_mode(0o640)).unwrap();
    let mut before = stamps();
    fleet.render();
    let mut after = stamps();
    let ((old_inode, _, old_mode), (inode, _, mode)) =
        (before.remove(HUB_FILE).unwrap(), after.remove(HUB_FILE).unwrap());
    assert_ne!(inode, old_inode);
    assert_eq!(mode, old_mode);
    assert_eq!(after, before);
}

#[test]
fn no_link_is_read_or_written_through() {
    let fleet = Fleet::example(sealed_auth());
    fleet.put("outside/git.yaml", &login());
    symlink("../outside/git.yaml", fleet.path("fleet/git.yaml")).unwrap();
    symlink("../outside", fleet.path("fleet/linked")).unwrap();
    symlink(".", fleet.path("fleet/loop")).unwrap();
    fleet.refusal().assert_stderr_has("no Secret with this name");

    fleet.configure(json!({}));
    for (link, target) in [("hub", "../outside"), ("kustomization.yaml", "../outside/new.yaml")] {
        let link = fleet.path("fleet").join(link);
        symlink(target, &link).unwrap();
        fleet.refusal().assert_stderr_has(link.file_name().unwrap().to_str().unwrap());
        fs::remove_file(link).unwrap();
    }
    assert_eq!(fleet.changes(), expected_files());
}

#[test]
fn check_prints_the_difference_and_exits_with_1() {
    let fleet = Fleet::example(json!({}));
    assert_eq!(check(&fleet).code, Some(1));
    fleet.render();
    assert_eq!(check(&fleet).code, Some(0));
    fleet.configure(json!({"fleet": {"branch": "next"}}));
    let output = check(&fleet);
    assert_eq!(output.assert_stderr_has("would change 1 file").code, Some(1));
    for line in
        ["+++ b/bootstrap/edge-01/sync/sync.yaml\n", "-    branch: main\n", "+    branch: next\n"]
    {
        assert!(output.stdout.contains(line), "{}", output.stdout);
    }
}

#[test]
fn check_shows_no_secret() {
    let fleet = Fleet::example(sealed_auth());
    fleet.put("fleet/git.yaml", &login());
    let output = check(&fleet);
    assert!(output.stdout.contains("Would update git.yaml"), "{}", output.stdout);
    for secret in [PASSWORD, "a #b", "deploy-bot", "AGE-SECRET-KEY", "ENC["] {
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }
}

#[test]
fn check_shows_no_literal_of_a_generator() {
    let fleet = Fleet::new("{}").rendered();
    let listing = "fleet/kustomization.yaml";
    fleet.write(
        listing,
        fleet.read(listing) + "secretGenerator: [{name: a, literals: [password=hunter2]}]\n",
    );
    let output = check(fleet.set("clusters: [edge-01, edge-02]"));
    assert!(
        output.stdout.contains("Would update kustomization.yaml")
            && !output.stdout.contains("hunter2"),
        "{output:?}"
    );
}

#[test]
fn configs_in_one_folder_share_its_kustomization() {
    let fleet = Fleet::example(json!({}));
    fleet.write("fleet/more.yaml", fleet.read(CONFIG).replace("edge-01", "edge-02"));
    assert_eq!(fleet.render().stderr, "");
    let resources = &fleet.document("fleet/kustomization.yaml")["resources"];
    assert_eq!(*resources, json!(["hub/edge-01.yaml", "hub/edge-02.yaml"]));
    fleet.write("fleet/twice.yaml", fleet.read(CONFIG));
    fleet.refusal().assert_stderr_has("edge-01");
}

#[test]
fn a_render_from_further_up_leaves_each_package_in_its_folder() {
    let fleet = Fleet::example(json!({}));
    fleet.put("other/Kptfile", &kptfile("other"));
    fleet.write("other/bootstrap.yaml", fleet.read(CONFIG).replace("edge-01", "edge-02"));
    fleet.repo.render(".").succeeds();
    assert_eq!(generated(&fleet.package()), expected());
    assert!(fleet.exists("other/hub/edge-02.yaml") && !fleet.exists("hub"));
    fleet.remove("fleet/Kptfile").repo.render(".").arg("--check").succeeds();
}

#[test]
fn a_folder_without_a_readable_config_is_an_error() {
    let repo = Repo::empty();
    repo.render(".").fails().assert_stderr_has("no config of `kind: ClusterBootstrap`");
    repo.render("missing").fails().assert_stderr_has("missing");
    repo.write("bootstrap.yaml", "kind: ClusterBootstrap\nspec: [\n");
    repo.render(".").fails().assert_stderr_has("bootstrap.yaml").assert_stderr_has("invalid YAML");
    repo.render("bootstrap.yaml").fails().assert_stderr_has("name the folder");
}
