//! The function on bare stdin and stdout.

use serde_json::{Value, json};

use crate::support::command::Output;
use crate::support::fleet::example_config;
use crate::support::fleet::text::HUB;
use crate::support::tools::function;
use crate::support::yaml::{self, elements, text};

/// The example's config, with `changes` merged into its spec.
pub fn example(changes: Value) -> Value {
    example_config(&HUB, changes)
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

pub struct Response {
    pub items: Vec<Value>,
    pub results: Vec<Value>,
    pub output: Output,
}

impl Response {
    #[track_caller]
    pub fn of(output: Output) -> Self {
        let list = yaml::document(&output.stdout);
        let part = |name: &str| elements(&list[name]).to_vec();
        Response { items: part("items"), results: part("results"), output }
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

    pub fn summary(&self) -> String {
        let notes = self.results.iter().filter(|result| result["severity"] == "info");
        notes.map(|note| text(&note["message"])).collect()
    }
}

#[track_caller]
pub fn run(config: &Value, items: &[Value]) -> Response {
    Response::of(function(list(config, items).to_string()).succeeds())
}

#[track_caller]
pub fn generate(changes: Value) -> Response {
    run(&example(changes), &[])
}

/// A run that stops as promised: exit 1, items unchanged, and each error in results and on stderr.
#[track_caller]
pub fn refused(config: &Value, items: &[Value]) -> Response {
    let response = Response::of(function(list(config, items).to_string()).fails());
    assert_eq!(response.items, items);
    assert!(!response.results.is_empty());
    for result in &response.results {
        assert_eq!(result["severity"], "error");
        response.output.assert_stderr_has(text(&result["message"]));
        response.output.assert_stderr_has(text(&result["field"]["path"]));
    }
    response
}
