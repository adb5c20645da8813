//! The helpers in `support` must fail when they should, or the tests that use them prove nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::command::{Cmd, Output};
use crate::support::tools::{bootstrap_cluster, in_bash};

/// The message of the assertion that must fail in `check`.
#[track_caller]
fn failure_of<T>(check: impl FnOnce() -> T) -> String {
    let panic = catch_unwind(AssertUnwindSafe(check)).err().expect("the check passed");
    *panic.downcast().unwrap()
}

fn with_stderr(text: &str) -> Output {
    in_bash(r#"printf %s "$1" >&2"#).arg(text).succeeds()
}

#[test]
fn fails_accepts_a_mistake_but_not_a_panic_a_signal_or_wrong_usage() {
    in_bash("exit 1").fails();
    let wrong_usage = bootstrap_cluster().arg("rendr");
    for command in [in_bash("exit 0"), in_bash("exit 70"), in_bash("kill $$"), wrong_usage] {
        assert!(failure_of(|| command.fails()).contains("should exit with 1"));
    }
}

#[test]
fn a_finding_is_parsed_with_or_without_its_file_position_and_field() {
    let output = with_stderr(
        "error: a/b.yaml:12:5: spec.x[0]: cause: detail; remedy
warning: my file.yaml: the cause; remedy
error: spec.x: cause
The hub must already have: a key
",
    );
    let findings = output.findings();
    let parts = findings.iter().map(|one| (&*one.file, one.position, &*one.field, one.remedy()));
    assert_eq!(
        Vec::from_iter(parts),
        [
            ("a/b.yaml", Some((12, 5)), "spec.x[0]", "remedy"),
            ("my file.yaml", None, "", "remedy"),
            ("", None, "spec.x", ""),
        ]
    );
}

#[test]
fn words_in_the_cause_do_not_count_as_a_remedy() {
    for line in ["error: spec.x: use a list; \n", "error: spec.x: use a list\n"] {
        let error = with_stderr(line).only_error();
        assert!(failure_of(|| error.assert_remedy_has("list")).contains("in the remedy"));
    }
}

#[test]
fn a_fast_test_that_starts_an_installed_tool_is_told_where_it_belongs() {
    if std::env::var_os("START_SOPS").is_some() {
        let in_script = in_bash("sops --version").exits_with(127).stderr;
        println!("{in_script}{}", failure_of(|| crate::support::tools::tool("sops")));
        return;
    }
    // The mode is read from the environment, so this test runs itself again in a new process.
    let output = Cmd::ambient(std::env::current_exe().unwrap())
        .args(["a_fast_test_that_starts_an_installed_tool", "--nocapture"])
        .env("FAST_TESTS", "1")
        .env("START_SOPS", "1")
        .succeeds();
    assert_eq!(output.stdout.matches("`with_tools` module").count(), 2, "{output:?}");
}

mod with_tools {
    use serde_json::json;

    use super::*;
    use crate::support::fleet::{AUTH_FILE, Fleet, Host, sealed_auth};
    use crate::support::keys::AgeKey;
    use crate::support::objects::{login, to_yaml};
    use crate::support::sops_file;

    #[test]
    fn fails_does_not_accept_a_panic_under_kpt_or_kustomize() {
        let fleet = Fleet::example(json!({}));
        let function = json!({"exec": {"path": "bash", "args": ["-c", "exit 70"]}}).to_string();
        let mut plugin = login();
        plugin["metadata"]["annotations"]["config.kubernetes.io/function"] = function.into();
        fleet.put("overlay/plugin.yaml", &plugin);
        fleet.write("overlay/kustomization.yaml", "generators: [plugin.yaml]");
        fleet.replace("fleet/Kptfile", "bootstrap-cluster", "bash -c 'exit 70'");
        for command in [fleet.under(Host::Kpt), fleet.kustomize_build("overlay")] {
            assert!(failure_of(|| command.fails()).contains("the function panicked"));
        }
    }

    #[test]
    fn the_fast_tests_open_and_reject_the_same_files_as_sops() {
        let fleet = Fleet::example(sealed_auth());
        fleet.put("fleet/git.yaml", &login()).render();
        let key = &fleet.hub_key;
        let ours = fleet.read(AUTH_FILE);
        for sealed in [&ours, &key.encrypt(&to_yaml(&login()))] {
            assert_eq!(sops_file::decrypt(sealed, &key.identity).unwrap(), key.decrypt(sealed));
        }

        let mut reordered = fleet.document(AUTH_FILE);
        let mut renamed = fleet.document(AUTH_FILE);
        let password = reordered["stringData"].as_object_mut().unwrap().shift_remove("password");
        reordered["stringData"]["password"] = password.unwrap();
        renamed["stringData"]["password"] = renamed["stringData"]["username"].clone();
        for (sealed, key) in [
            (ours, &AgeKey::generate()),
            (to_yaml(&reordered), key),
            (to_yaml(&renamed), key),
            (to_yaml(&login()), key),
        ] {
            assert!(!key.can_decrypt(&sealed), "{sealed}");
            assert!(sops_file::decrypt(&sealed, &key.identity).is_err(), "{sealed}");
        }
    }
}
