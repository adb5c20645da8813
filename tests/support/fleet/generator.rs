//! A config that kustomize runs as a generator.

use serde_json::{Value, json};

use super::{Changes, Fleet};
use crate::support::command::Cmd;
use crate::support::yaml::{self, elements, text};

impl Fleet {
    /// `at_root` with inline steps, and a kustomization that lists the config.
    pub fn generator(changes: impl Changes) -> Self {
        let fleet = Fleet::at_root(json!({"delivery": "inline"}));
        let mut config = fleet.set(changes).document("bootstrap.yaml");
        config["metadata"]["annotations"]["config.kubernetes.io/function"] =
            "exec: {path: bootstrap-cluster}".into();
        fleet
            .put("bootstrap.yaml", &config)
            .write("kustomization.yaml", "generators: [bootstrap.yaml]\n");
        fleet
    }

    /// `bootstrap-cluster seal` on the config, without any key.
    pub fn seal_config(&self, secret_files: &[&str]) -> Cmd {
        self.seal(&[&self.in_package("bootstrap.yaml")]).args(secret_files)
    }

    #[track_caller]
    pub fn built(&self) -> Vec<Value> {
        yaml::documents(&self.kustomize_build(".").succeeds().stdout)
    }
}

/// The objects inside an inline step.
pub fn carried_by(step: &Value) -> Vec<Value> {
    let patches = elements(&step["spec"]["patches"]);
    let Some(patch) = patches.iter().find(|patch| patch["target"]["labelSelector"] == "carrier")
    else {
        return Vec::new();
    };
    let operations = yaml::document(text(&patch["patch"]));
    let fields =
        elements(&operations).iter().map(|add| (&text(&add["path"])[1..], add["value"].clone()));
    match Value::from_iter(fields) {
        list if list["kind"] == "List" => elements(&list["items"]).to_vec(),
        object => vec![object],
    }
}
