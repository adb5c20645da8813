//! Replays what Porch v1.5.3 does to a package, with the kpt commands that it is built on.

use std::fs;

use serde_json::{Value, json};

use super::command::{Cmd, Output};
use super::files::Snapshot;
use super::objects::{merge, to_yaml};
use super::podman::IMAGE;
use super::repo::Repo;
use super::spy::Spy;
use super::tools::BINARY;
use super::yaml::{elements, text};

pub const BLUEPRINT: &str = "blueprint";
const INJECTION: &str = "kpt.dev/config-injection";

/// A repository of blueprints, and a deployment repository.
pub struct Porch {
    pub blueprints: Repo,
    pub fleet: Repo,
    /// `SOPS_AGE_KEY` in the template of the function's pod.
    pub pod_key: Option<String>,
    runner: Spy,
}

/// What a PackageVariant does to its clone.
#[derive(Default)]
pub struct Variant {
    pub context: Value,
    /// The objects that its injectors select.
    pub injected: Vec<Value>,
    /// What its functions change, as a file with a merge patch.
    pub edits: Vec<(&'static str, Value)>,
}

impl Porch {
    pub fn new() -> Porch {
        // The package is at `/`, and the function gets only the environment of its pod.
        let script = r#"exec bash -c 'set -o pipefail
            sed -E "s#(package-path: .?)$ROOT/?#\1/#" | env -i ${POD_KEY:+SOPS_AGE_KEY=$POD_KEY} "$0" |
            sed -E "s#(package-path: .?)/#\1$ROOT/#; s#(package-path: .?$ROOT)/([^a-z]?)\$#\1\2#"'"#;
        let runner = Spy::on(&[]);
        runner.script("bootstrap-cluster", &format!("{script} {BINARY}"));
        Porch { blueprints: Repo::empty(), fleet: Repo::empty(), pod_key: None, runner }
    }

    /// Maps the image to the binary, as a function runner can.
    pub fn with_blueprint(write: impl FnOnce(&Repo)) -> Porch {
        let porch = Porch::new();
        write(&porch.blueprints);
        let image = format!("image: {IMAGE}");
        let kptfile = format!("{BLUEPRINT}/Kptfile");
        let text = porch.blueprints.read(&kptfile).replace(&format!("image: \"{IMAGE}\""), &image);
        porch.blueprints.write(&kptfile, text.replace(&image, "exec: bootstrap-cluster"));
        porch
    }

    pub fn render_in(&self, repo: &Repo, package: &str) -> Cmd {
        let command = self.runner.watch(repo.kpt_render(package)).env("ROOT", repo.path(package));
        command.env("POD_KEY", self.pod_key.as_deref().unwrap_or_default())
    }

    /// What every edit of a draft does.
    pub fn render(&self, package: &str) -> Cmd {
        self.render_in(&self.fleet, package)
    }

    #[track_caller]
    pub fn publish_blueprint(&self) {
        let output = self.render_in(&self.blueprints, BLUEPRINT).succeeds();
        assert_eq!(closed_gates(&self.blueprints, BLUEPRINT), [""; 0], "{output:?}");
        self.blueprints.commit();
    }

    /// Returns the early render, which has only the new package context.
    #[track_caller]
    pub fn clone_from(&self, upstream: &Repo, folder: &str, package: &str) -> Cmd {
        fs::create_dir_all(self.fleet.path(package).parent().unwrap()).unwrap();
        self.fleet.kpt_get(upstream, folder, package).arg("--for-deployment").succeeds();
        self.edit(package, "Kptfile", json!({"metadata": {"name": package}}));
        let data = json!({"data": {"name": package, "package-path": package}});
        self.edit(package, "package-context.yaml", json!({"data": null}));
        self.edit(package, "package-context.yaml", data);
        self.render(package)
    }

    #[track_caller]
    pub fn clone_blueprint(&self, package: &str) -> Cmd {
        self.clone_from(&self.blueprints, BLUEPRINT, package)
    }

    /// Returns the render that follows.
    pub fn vary(&self, package: &str, variant: &Variant) -> Cmd {
        if variant.context.is_object() {
            self.edit(package, "package-context.yaml", json!({"data": variant.context}));
        }
        for (file, changes) in &variant.edits {
            self.edit(package, file, changes.clone());
        }
        let snapshot = Snapshot::of(&self.fleet.path(package));
        for file in snapshot.files_containing(format!("{INJECTION}:")) {
            self.inject(package, file.as_ref(), &variant.injected);
        }
        self.render(package)
    }

    /// The outcome goes into the Kptfile, also if nothing is injected. Labels are not copied.
    fn inject(&self, package: &str, file: &str, objects: &[Value]) {
        let point = self.fleet.document(&format!("{package}/{file}"));
        let found = objects.iter().find(|object| object["kind"] == point["kind"]);
        if let Some(object) = found {
            let field = if point["kind"] == "ConfigMap" { "data" } else { "spec" };
            let annotations = json!({"kpt.dev/injected-resource": object["metadata"]["name"]});
            self.edit(package, file, json!({field: null}));
            self.edit(
                package,
                file,
                json!({field: object[field], "metadata": {"annotations": annotations}}),
            );
        }
        let kind = format!(
            "config.injection.{}.{}",
            text(&point["kind"]),
            text(&point["metadata"]["name"])
        );
        let kptfile = self.fleet.document(&format!("{package}/Kptfile"));
        let mut conditions = elements(&kptfile["status"]["conditions"]).to_vec();
        conditions.retain(|each| each["type"] != kind);
        conditions
            .push(json!({"type": kind, "status": if found.is_some() { "True" } else { "False" }}));
        self.edit(package, "Kptfile", json!({"status": {"conditions": conditions}}));
    }

    pub fn edit(&self, package: &str, file: &str, changes: Value) {
        edit(&self.fleet, &format!("{package}/{file}"), changes);
    }

    pub fn edit_blueprint(&self, spec: Value) {
        edit(&self.blueprints, &format!("{BLUEPRINT}/bootstrap.yaml"), json!({"spec": spec}));
    }

    /// Merges the blueprint's last revision. A render that fails rolls it back.
    #[track_caller]
    pub fn upgrade(&self, package: &str) -> Output {
        self.fleet.commit().tool("kpt").args(["pkg", "update", package]).succeeds();
        let output = self.render(package).run();
        if !output.success() {
            self.fleet.tool("git").args(["stash", "--include-untracked"]).succeeds();
        }
        output
    }

    /// The messages of the gates for which porchctl would refuse the package.
    pub fn closed_gates(&self, package: &str) -> Vec<String> {
        closed_gates(&self.fleet, package)
    }
}

fn edit(repo: &Repo, file: &str, changes: Value) {
    let mut object = repo.document(file);
    merge(&mut object, changes);
    repo.write(file, to_yaml(&object));
}

pub fn closed_gates(repo: &Repo, package: &str) -> Vec<String> {
    let kptfile = repo.document(&format!("{package}/Kptfile"));
    let gates = elements(&kptfile["info"]["readinessGates"]);
    assert!(!gates.is_empty(), "{package} has no readiness gate");
    let mut messages = Vec::new();
    for gate in gates {
        let mut conditions = elements(&kptfile["status"]["conditions"]).iter();
        match conditions.find(|each| each["type"] == gate["conditionType"]) {
            Some(condition) if condition["status"] == "True" => {}
            Some(condition) => messages.push(text(&condition["message"]).to_owned()),
            None => messages.push("no condition".to_owned()),
        }
    }
    messages
}
