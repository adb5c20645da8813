//! One clean config, and the ways to run it or a variation of it.

use std::sync::LazyLock;

use serde_json::Value;

use crate::support::command::{Cmd, Output};
use crate::support::files::Snapshot;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::tools::{BINARY, function, tool};
use crate::support::yaml::{self, elements};

pub static HUB: LazyLock<AgeKey> = LazyLock::new(AgeKey::generate);

pub const FILE: &str = "fleet/bootstrap.yaml";
pub const URL: &str = "https://git.example.com/acme/fleet.git";
pub const AUTH: &str = "{copy: fleet-git}";
pub const SYNC_FILE: &str = "fleet/bootstrap/edge-01/sync/sync.yaml";
pub const LIST_HEADER: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// It generates no key, so that two runs give the same bytes. It ends inside `spec.fleet`.
pub fn config() -> String {
    let recipient = &HUB.recipient;
    format!(
        r#"apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    key: none
  hub:
    recipients: [{recipient}]
  fleet:
    url: {URL}
    path: fleet
    auth: {AUTH}
"#
    )
}

#[track_caller]
pub fn edited(old: &str, new: &str) -> String {
    assert!(config().contains(old), "the config has no {old:?}");
    config().replace(old, new)
}

pub fn with_recipients(recipients: &str) -> String {
    edited(&format!("[{}]", HUB.recipient), recipients)
}

pub fn with_cluster(line: &str) -> String {
    edited("key: none", &format!("key: none\n    {line}"))
}

pub fn with_fleet(line: &str) -> String {
    format!("{}    {line}\n", config())
}

pub fn with_spec(line: &str) -> String {
    format!("{}  {line}\n", config())
}

pub fn with_generated_key() -> String {
    edited("  cluster:\n    key: none\n", "")
}

pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("  {line}\n")).collect()
}

/// `items` is the text after `items:`.
pub fn resource_list(items: &str, config: &str) -> String {
    format!("{LIST_HEADER}items:{items}\nfunctionConfig:\n{}", indented(config))
}

pub fn items_from(input: impl AsRef<[u8]>) -> Vec<Value> {
    elements(&yaml::document(&function(input).succeeds().stdout)["items"]).to_vec()
}

pub fn package(config: impl AsRef<[u8]>) -> Repo {
    let repo = Repo::empty();
    repo.write(FILE, config);
    repo
}

#[track_caller]
pub fn rendered(config: impl AsRef<[u8]>) -> Repo {
    let repo = package(config);
    repo.render("fleet").succeeds();
    repo
}

/// The files that `render` adds.
#[track_caller]
pub fn generated(config: impl AsRef<[u8]>) -> Snapshot {
    rendered(config).remove(FILE).snapshot()
}

/// Stderr of a render that must stop and write nothing.
#[track_caller]
pub fn refusal_of(repo: &Repo) -> String {
    let before = repo.snapshot();
    let output = repo.render("fleet").fails();
    assert_eq!(output.code, Some(1), "{}", output.stderr);
    assert_eq!(repo.snapshot(), before);
    output.stderr
}

/// The config has one mistake: one line names its file and field, and holds `words`.
#[track_caller]
pub fn assert_refused(config: &str, field: &str, words: &str) {
    let stderr = refusal_of(&package(config));
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
    assert!(stderr.starts_with(&format!("error: bootstrap.yaml: {field}: ")), "{stderr}");
    assert!(stderr.contains(words), "no {words:?} in {stderr}");
}

/// Exit code 1 is a refusal; a crash or a cap gives another code or a signal.
#[track_caller]
pub fn assert_stops(command: Cmd, words: &str) -> Output {
    let output = command.run();
    assert_eq!(output.code, Some(1), "{}", output.stderr);
    output.assert_stderr_has(words);
    output
}

/// A shell script in which `"$0" "$@"` is the product with its arguments.
pub fn in_shell(script: &str) -> Cmd {
    tool("bash").args(["-c", script, BINARY])
}
