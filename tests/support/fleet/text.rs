//! A config as text, for tests about spelling, encoding and layout, and the ways to run one.

use std::sync::LazyLock;

use serde_json::Value;

use super::{CONFIG, Fleet, URL};
use crate::support::files::Snapshot;
use crate::support::findings::Finding;
use crate::support::keys::AgeKey;
use crate::support::tools::function;
use crate::support::yaml::{self, elements};

/// The hub's key in every config here.
pub static HUB: LazyLock<AgeKey> = LazyLock::new(AgeKey::generate);

pub const AUTH: &str = "{copy: fleet-git}";
pub const LIST_HEADER: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";

/// It generates no key, so two runs write the same bytes. It ends inside `spec.fleet`.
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

/// The files that `render` adds.
#[track_caller]
pub fn generated(config: impl AsRef<[u8]>) -> Snapshot {
    Fleet::from_text(config).rendered().remove(CONFIG).snapshot()
}

/// The config has one mistake: one line names its file and field, and contains `words`.
#[track_caller]
pub fn assert_refused(config: &str, field: &str, words: &str) {
    let error = error_at(config, field);
    assert!(error.message.contains(words), "no {words:?} in {error:#?}");
}

/// The only error of a render, which must name the config's file and `field`.
#[track_caller]
pub fn error_at(config: &str, field: &str) -> Finding {
    let error = Fleet::from_text(config).refusal().only_error();
    assert_eq!([&error.file, &error.field], ["bootstrap.yaml", field], "{error:#?}");
    error
}
