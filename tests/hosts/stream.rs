//! The function on bare stdin and stdout.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::fixture::config;
use crate::support::command::Output;
use crate::support::keys::AgeKey;
use crate::support::tools::function;
use crate::support::yaml::{self, elements, text};

pub static HUB: LazyLock<AgeKey> = LazyLock::new(AgeKey::generate);

/// The example's config, with `changes` merged into its spec.
pub fn example(changes: Value) -> Value {
    config(&HUB.recipient, changes)
}

pub fn list(config: &Value, items: &[Value]) -> Value {
    json!({
        "apiVersion": "config.kubernetes.io/v1",
        "kind": "ResourceList",
        "items": items,
        "functionConfig": config,
    })
}

/// A ResourceList in block YAML around the text of its items.
pub fn block_list(config: &Value, items: &str) -> String {
    let config = yaml::stream(std::slice::from_ref(config));
    let config = config.trim_start_matches("---\n");
    format!(
        "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}functionConfig: {config}"
    )
}

pub fn in_file(path: &str, mut item: Value) -> Value {
    item["metadata"]["annotations"]["internal.config.kubernetes.io/path"] = path.into();
    item
}

pub struct Answer {
    pub items: Vec<Value>,
    pub results: Vec<Value>,
    pub output: Output,
}

impl Answer {
    #[track_caller]
    pub fn of(output: Output) -> Self {
        let list = yaml::document(&output.stdout);
        let part = |name: &str| elements(&list[name]).to_vec();
        Answer { items: part("items"), results: part("results"), output }
    }

    #[track_caller]
    pub fn spec(&self, kind: &str, name: &str) -> &Value {
        &yaml::find(&self.items, kind, name)["spec"]
    }

    /// The hub's Kustomization for a step of edge-01.
    #[track_caller]
    pub fn step(&self, name: &str) -> &Value {
        self.spec("Kustomization", &format!("edge-01-{name}"))
    }

    /// The names of the steps of edge-01.
    pub fn steps(&self) -> Vec<&str> {
        let kustomizations = self.items.iter().filter(|item| item["kind"] == "Kustomization");
        let names = kustomizations.map(|item| text(&item["metadata"]["name"]));
        names.filter_map(|name| name.strip_prefix("edge-01-")).collect()
    }

    pub fn fields(&self) -> Vec<&str> {
        self.results.iter().map(|result| text(&result["field"]["path"])).collect()
    }

    pub fn summary(&self) -> &str {
        text(&self.results.last().unwrap()["message"])
    }
}

#[track_caller]
pub fn run(config: &Value, items: &[Value]) -> Answer {
    Answer::of(function(list(config, items).to_string()).succeeds())
}

#[track_caller]
pub fn generate(changes: Value) -> Answer {
    run(&example(changes), &[])
}

/// A run that stops as promised: exit 1, items unchanged, and each error in results and on stderr.
#[track_caller]
pub fn refused(config: &Value, items: &[Value]) -> Answer {
    let answer = Answer::of(function(list(config, items).to_string()).fails());
    assert_eq!(answer.output.code, Some(1));
    assert_eq!(answer.items, items);
    assert!(!answer.results.is_empty());
    for result in &answer.results {
        assert_eq!(result["severity"], "error");
        answer.output.assert_stderr_has(text(&result["message"]));
        answer.output.assert_stderr_has(text(&result["field"]["path"]));
    }
    answer
}
