//! A fleet repository that is one package, with a config that a test changes step by step.

// The tests on real API servers include this file too, and each side uses a part.
#![allow(dead_code)]

use serde_json::{Value, json};

use crate::support::command::{Cmd, Output};
use crate::support::keys::{self, AgeKey};
use crate::support::repo::Repo;
use crate::support::tools::tool;
use crate::support::yaml::{self, elements, text};

pub const URL: &str = "https://git.example.com/acme/fleet.git";
pub const CONFIG: &str = "bootstrap.yaml";
pub const KEY_FILE: &str = "bootstrap/edge/secrets/fleet-age.yaml";

/// Its cluster is called `edge`.
pub struct Fleet {
    pub repo: Repo,
    pub hub_key: AgeKey,
}

impl Fleet {
    /// The smallest config, with `spec` merged into it.
    pub fn new(spec: Value) -> Self {
        let fleet = Self { repo: Repo::empty(), hub_key: AgeKey::generate() };
        fleet.write_config(&json!({
            "apiVersion": "fn.kpt.dev/v1alpha1",
            "kind": "ClusterBootstrap",
            "metadata": {"name": "edge", "annotations": {"config.kubernetes.io/local-config": "true"}},
            "spec": {"hub": {"recipients": [fleet.hub_key.recipient]}, "fleet": {"url": URL}},
        }));
        fleet.set(spec);
        fleet
    }

    #[track_caller]
    pub fn rendered(spec: Value) -> Self {
        let fleet = Self::new(spec);
        fleet.render();
        fleet
    }

    /// Changes the config: maps merge, lists replace, and null removes.
    pub fn set(&self, spec: Value) -> &Self {
        let mut config = self.repo.document(CONFIG);
        merge(&mut config["spec"], spec);
        self.write_config(&config);
        self
    }

    fn write_config(&self, config: &Value) {
        self.put(CONFIG, config);
    }

    pub fn put(&self, path: &str, object: &Value) -> &Self {
        self.repo.write(path, serde_yaml::to_string(object).unwrap());
        self
    }

    /// Seals a Secret for a cluster, the way its `.sops.yaml` says.
    pub fn put_sealed(&self, path: &str, cluster: &str, secret: &Value) -> &Self {
        let rules = self.repo.path(&format!("profiles/{cluster}/.sops.yaml"));
        self.repo.write(path, keys::encrypt_with_config(&secret.to_string(), &rules));
        self
    }

    pub fn command(&self) -> Cmd {
        self.repo.render(".")
    }

    #[track_caller]
    pub fn render(&self) -> Output {
        self.command().succeeds()
    }

    #[track_caller]
    pub fn render_with(&self, key: &AgeKey) -> Output {
        self.command().env("SOPS_AGE_KEY", &key.identity).succeeds()
    }

    /// Renders, and gives the files that this changed.
    #[track_caller]
    pub fn changes(&self) -> Vec<String> {
        let before = self.repo.snapshot();
        self.render();
        self.repo.snapshot().changed_since(&before)
    }

    /// A render that must stop with exit code 1 and change nothing.
    #[track_caller]
    pub fn refusal(&self) -> Output {
        self.refusal_of(self.command())
    }

    #[track_caller]
    pub fn refusal_of(&self, command: Cmd) -> Output {
        let before = self.repo.snapshot();
        let output = command.fails();
        assert_eq!(output.code, Some(1), "{}", output.stderr);
        assert_eq!(self.repo.snapshot().changed_since(&before), [""; 0]);
        output
    }

    /// Another render, without any key, would neither change a file nor warn.
    #[track_caller]
    pub fn assert_settled(&self) {
        assert_eq!(self.command().arg("--check").succeeds().stderr, "");
    }

    /// A shell in the package, whose sops holds `key`.
    pub fn shell(&self, key: &AgeKey, script: &str) -> Cmd {
        self.repo.tool("bash").args(["-ec", script]).env("SOPS_AGE_KEY", &key.identity)
    }

    /// Runs every sops command that a render printed, and gives their number.
    #[track_caller]
    pub fn follow_advice(&self, output: &Output, key: &AgeKey) -> usize {
        let commands = sops_commands(output);
        for command in &commands {
            self.shell(key, command).succeeds();
        }
        commands.len()
    }

    /// The `stringData` of a sealed file, as the sops program opens it.
    #[track_caller]
    pub fn open(&self, path: &str, key: &AgeKey) -> Value {
        key.decrypt(&self.repo.read(path))["stringData"].take()
    }

    pub fn opens(&self, path: &str, key: &AgeKey) -> bool {
        key.can_decrypt(&self.repo.read(path))
    }

    /// The generated keys in `path`, the oldest first.
    #[track_caller]
    pub fn cluster_keys(&self, path: &str) -> Vec<AgeKey> {
        let values = self.open(path, &self.hub_key);
        let mut entries: Vec<_> = values.as_object().unwrap().iter().collect();
        entries.sort_by_key(|(name, _)| (name.len(), *name));
        entries.into_iter().map(|(_, key)| AgeKey::parse(text(key))).collect()
    }

    /// Every object below a folder.
    pub fn objects(&self, folder: &str) -> Vec<Value> {
        let files = self.repo.snapshot().0;
        let below = files.iter().filter(|(path, _)| path.starts_with(&format!("{folder}/")));
        below.flat_map(|(_, content)| yaml::documents(str::from_utf8(content).unwrap())).collect()
    }

    /// The `spec` of the one object of this kind and name below a folder.
    #[track_caller]
    pub fn spec(&self, folder: &str, kind: &str, name: &str) -> Value {
        yaml::find(&self.objects(folder), kind, name)["spec"].clone()
    }

    #[track_caller]
    pub fn step(&self, name: &str) -> Value {
        self.spec("hub", "Kustomization", &format!("edge-{name}"))
    }

    /// One of the Kustomizations that the cluster runs.
    #[track_caller]
    pub fn synced(&self, name: &str) -> Value {
        self.spec("clusters/edge", "Kustomization", name)
    }
}

fn merge(target: &mut Value, change: Value) {
    let Value::Object(changes) = change else {
        *target = change;
        return;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in changes {
        match value {
            Value::Null => _ = target.as_object_mut().unwrap().shift_remove(&key),
            value => merge(&mut target[&key], value),
        }
    }
}

/// The sops commands that stand in backticks on stderr.
pub fn sops_commands(output: &Output) -> Vec<&str> {
    let quoted = output.stderr.split('`').skip(1).step_by(2);
    quoted.filter(|text| text.starts_with("sops ")).collect()
}

pub fn dependencies(spec: &Value) -> Vec<&str> {
    elements(&spec["dependsOn"]).iter().map(|entry| text(&entry["name"])).collect()
}

pub fn secret(namespace: &str, name: &str, values: Value) -> Value {
    let metadata = json!({"name": name, "namespace": namespace});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": values})
}

/// Stands for a user's workload, in the namespace `default`.
pub fn workload(name: &str) -> Value {
    let metadata = json!({"name": name, "namespace": "default"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata})
}

/// A throw-away password, with what YAML and substitution tend to corrupt.
pub fn password() -> String {
    format!("it's #{}: \"$HOME\" \\n", &AgeKey::generate().recipient[4..20])
}

/// The source and root Kustomization that `flux bootstrap --path` commits as `gotk-sync.yaml`.
pub fn bootstrap_sync(path: &str) -> String {
    let export = |args: &[&str]| tool("flux").arg("create").args(args).arg("--export").succeeds();
    let (name, url, path) = ("flux-system", format!("--url={URL}"), format!("--path={path}"));
    export(&["source", "git", name, &url, "--branch=main", "--secret-ref=flux-system"]).stdout
        + &export(&["kustomization", name, &path, "--source=flux-system", "--prune"]).stdout
}
