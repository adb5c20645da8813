//! The everyday output is short.

use serde_json::{Value, json};

use crate::support::fleet::Fleet;
use crate::support::tools::{BINARY, product, tool};

fn forty() -> Fleet {
    Fleet::example(
        json!({"clusters": Value::from_iter((0..40).map(|number| format!("c{number}")))}),
    )
}

#[test]
fn a_fleet_is_summed_up_unless_all_is_asked_for() {
    let printed = forty().render().stdout;
    assert!(
        printed.contains("created 40 files in hub\n") && printed.lines().count() < 25,
        "{printed}"
    );
    assert!(
        forty().command().arg("--verbose").succeeds().stdout.contains("created hub/c39.yaml\n")
    );
}

#[test]
fn a_prerequisite_is_printed_only_when_it_is_new() {
    let fleet = Fleet::example(json!({}));
    assert!(fleet.render().stdout.contains("fleet-git"));
    assert!(!fleet.set("fleet: {branch: next}").render().stdout.contains("must already have"));
    let printed =
        fleet.set("secrets: [{name: a, namespace: a, from: {copy: token}}]").render().stdout;
    assert!(
        printed.contains("Secret flux-system/token")
            && !printed.contains("Secret flux-system/fleet-git"),
        "{printed}"
    );
    assert!(
        fleet.command().arg("--verbose").succeeds().stdout.contains("Secret flux-system/fleet-git")
    );
}

#[test]
fn explain_folds_equal_clusters_and_the_folder_defaults_to_the_current_one() {
    let fleet = forty();
    let in_package =
        |command: &str| fleet.tool(BINARY).cwd(fleet.path("fleet")).arg(command).succeeds().stdout;
    let printed = in_package("explain");
    assert!(
        printed.starts_with("40 clusters have the same steps")
            && printed.contains("<cluster>-kubeconfig"),
        "{printed}"
    );
    assert_eq!(printed.matches("1. flux").count(), 1);
    assert!(in_package("render").contains("40 clusters are rendered"));
}

#[test]
fn colour_needs_a_terminal_and_no_no_color() {
    let fleet = Fleet::new("typo: 1");
    let on_terminal = |no_color: &str| {
        let script = fleet.tool("script").args([
            "--quiet",
            "--command",
            &format!("{BINARY} render fleet"),
            "/dev/null",
        ]);
        script.env("TERM", "xterm").env("NO_COLOR", no_color).run().stdout
    };
    assert!(on_terminal("").contains("\x1b[31merror:"));
    assert!(on_terminal("1").contains("error:") && !on_terminal("1").contains('\x1b'));
    assert!(!fleet.command_with_key().fails().stderr.contains('\x1b'));
}

#[test]
fn bash_completes_a_flag() {
    let script = product(&["completions", "bash"]).succeeds().stdout
        + "COMP_WORDS=(bootstrap-cluster diff --fail); COMP_CWORD=2
        spec=$(complete -p bootstrap-cluster); ${spec##*-F } --fail diff; echo $COMPREPLY";
    assert_eq!(tool("bash").stdin(script).succeeds().stdout, "--fail-on-delete\n");
}
