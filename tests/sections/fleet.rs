//! A package for one cluster, with a hub key of its own. The suites with API servers use it too.

// Each of those suites uses a part.
#![allow(dead_code)]

use serde_json::{Value, json};

use crate::support::command::{Cmd, Output};
use crate::support::driver::Driver;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::servers::certificates::Certificate;
use crate::support::yaml::{self, elements, text};

pub const CLUSTER: &str = "edge1";
pub const URL: &str = "https://git.example.com/acme/fleet.git";
pub const CONFIG: &str = "fleet/bootstrap.yaml";
pub const CA_FILE: &str = "fleet/edge1-ca.yaml";
pub const CLIENT_FILE: &str = "fleet/edge1-client-certificate.yaml";

/// The package is the folder `fleet` of `repo`.
pub struct Fleet {
    pub repo: Repo,
    pub key: AgeKey,
}

impl Fleet {
    pub fn new(spec: &str) -> Self {
        let fleet = Self { repo: Repo::empty(), key: AgeKey::generate() };
        fleet.repo.write_kptfile("fleet", Some("bootstrap.yaml"));
        fleet.configure(spec);
        fleet
    }

    /// `spec` is YAML at any indentation, laid over a `hub` and a `fleet`.
    pub fn configure(&self, spec: &str) -> &Self {
        let mut whole = json!({
            "hub": {"recipients": [self.key.recipient]},
            "fleet": {"url": URL, "path": "fleet"},
        });
        for (section, value) in yaml::document(spec).as_object().unwrap() {
            match (whole[section].as_object_mut(), value.as_object()) {
                (Some(fields), Some(more)) => fields.extend(more.clone()),
                _ => whole[section] = value.clone(),
            }
        }
        self.write(
            "bootstrap.yaml",
            &json!({
                "apiVersion": "fn.kpt.dev/v1alpha1",
                "kind": "ClusterBootstrap",
                "metadata": {
                    "name": CLUSTER,
                    "annotations": {"config.kubernetes.io/local-config": "true"},
                },
                "spec": whole,
            }),
        )
    }

    pub fn write(&self, path: &str, object: &Value) -> &Self {
        self.repo.write(&format!("fleet/{path}"), serde_yaml::to_string(object).unwrap());
        self
    }

    /// Writes a Secret in clear to `<name>.yaml`.
    pub fn secret(&self, name: &str, values: Value) -> &Self {
        let mut secret = object("v1", "Secret", "", name);
        secret["stringData"] = values;
        self.write(&format!("{name}.yaml"), &secret)
    }

    pub fn authority(&self, ca: &Certificate) -> &Self {
        self.secret("edge1-ca", json!({"ca.crt": ca.cert}))
    }

    pub fn client(&self, client: &Certificate) -> &Self {
        let values = json!({"tls.crt": client.cert, "tls.key": client.key});
        self.secret("edge1-client-certificate", values)
    }

    /// Writes a kpt package with one file an object.
    pub fn subpackage(&self, folder: &str, objects: &[Value]) -> &Self {
        let name = folder.rsplit('/').next().unwrap();
        self.write(&format!("{folder}/Kptfile"), &object("kpt.dev/v1", "Kptfile", "", name));
        for (position, object) in objects.iter().enumerate() {
            self.write(&format!("{folder}/object-{position}.yaml"), object);
        }
        self
    }

    pub fn command(&self) -> Cmd {
        self.repo.render("fleet")
    }

    pub fn command_with_key(&self) -> Cmd {
        self.command().env("SOPS_AGE_KEY", &self.key.identity)
    }

    #[track_caller]
    pub fn render(&self) -> &Self {
        self.command().succeeds();
        self
    }

    /// The files that `command` changes.
    #[track_caller]
    pub fn changes(&self, command: Cmd) -> Vec<String> {
        let before = self.repo.snapshot();
        command.succeeds();
        self.repo.snapshot().changed_since(&before)
    }

    /// The run fails and writes nothing. Each mistake is the end of a field path and words of its
    /// message, and there is no other error.
    #[track_caller]
    pub fn assert_refused(&self, mistakes: &[(&str, &str)]) -> Output {
        let before = self.repo.snapshot();
        let output = self.command().fails();
        let errors: Vec<_> =
            output.stderr.lines().filter(|line| line.starts_with("error")).collect();
        for (field, words) in mistakes {
            let place = format!("{field}: ");
            let is_it = |line: &&str| line.contains(&place) && line.contains(words);
            assert!(errors.iter().any(is_it), "no {words:?} at {field}:\n{}", output.stderr);
        }
        assert_eq!(errors.len(), mistakes.len(), "{}", output.stderr);
        assert_eq!(self.repo.snapshot().changed_since(&before), [""; 0]);
        output
    }

    /// Each step as `name`, or as `name after one, another`, in the order of the hub's file.
    pub fn steps(&self) -> Vec<String> {
        let short = |named: &Value| text(&named["name"]).trim_start_matches("edge1-").to_owned();
        let describe = |step: &Value| {
            let mut earlier: Vec<_> =
                elements(&step["spec"]["dependsOn"]).iter().map(short).collect();
            earlier.sort();
            let after = if earlier.is_empty() { "" } else { " after " };
            format!("{}{after}{}", short(&step["metadata"]), earlier.join(", "))
        };
        self.hub_part().iter().filter(|one| one["kind"] == "Kustomization").map(describe).collect()
    }

    /// The spec of a step's Kustomization.
    #[track_caller]
    pub fn step(&self, name: &str) -> Value {
        yaml::find(&self.hub_part(), "Kustomization", &format!("{CLUSTER}-{name}"))["spec"].clone()
    }

    pub fn hub_part(&self) -> Vec<Value> {
        self.repo.documents("fleet/hub/edge1.yaml")
    }

    /// The one file with a generated object of this kind and name.
    #[track_caller]
    pub fn file_of(&self, kind: &str, name: &str) -> String {
        let snapshot = self.repo.snapshot();
        let holds_it = |path: &&str| {
            let is_it = |one: &Value| one["kind"] == kind && one["metadata"]["name"] == name;
            path.starts_with("fleet/bootstrap/") && self.repo.documents(path).iter().any(is_it)
        };
        let files: Vec<_> = snapshot.paths().into_iter().filter(holds_it).collect();
        assert_eq!(files.len(), 1, "expected one {kind} {name} in {:#?}", snapshot.paths());
        files[0].to_owned()
    }

    #[track_caller]
    pub fn generated(&self, kind: &str, name: &str) -> Value {
        yaml::find(&self.repo.documents(&self.file_of(kind, name)), kind, name).clone()
    }

    /// A generated Secret, as sops opens it with the hub's key.
    #[track_caller]
    pub fn opened(&self, name: &str) -> Value {
        self.key.decrypt(&self.repo.read(&self.file_of("Secret", name)))
    }

    /// What Flux builds for a step, with `variables` in place of the hub Secret that it copies.
    #[track_caller]
    pub fn flux_build(&self, step: &str, variables: &[(&str, &str)]) -> Vec<Value> {
        let mut kustomization =
            object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", step);
        let mut spec = self.step(step);
        for (name, value) in variables {
            spec["postBuild"]["substitute"][name] = (*value).into();
        }
        // `flux build` masks and rewrites the values of a Secret, which the controller does not.
        let disguise = json!([{"op": "replace", "path": "/kind", "value": "DisguisedSecret"}]);
        let mut patches = elements(&spec["patches"]).to_vec();
        patches.push(json!({"target": {"kind": "Secret"}, "patch": disguise.to_string()}));
        spec["patches"] = patches.into();
        kustomization["spec"] = spec;
        let scratch = Repo::empty();
        scratch.copy_folder(self.repo.root(), "").write("step.json", kustomization.to_string());
        let build = scratch
            .tool("flux")
            .args(["build", "kustomization", step, "--dry-run", "--kustomization-file=step.json"])
            .args(["--path", text(&kustomization["spec"]["path"])]);
        yaml::documents(&build.succeeds().stdout)
    }

    /// Gives the hub its key and has it sync this package. It does not know the cluster yet.
    pub fn hub<'s>(&self, servers: &'s Servers) -> Driver<'s> {
        servers.hub.put_secret("flux-system", "sops-age", &[("age.agekey", &self.key.identity)]);
        servers.hub.sync_from(URL, "./fleet");
        Driver::new(servers).with_git(URL, self.repo.root())
    }

    pub fn hub_with_kubeconfig<'s>(&self, servers: &'s Servers) -> Driver<'s> {
        let kubeconfig = [("value", servers.cluster.kubeconfig.as_str())];
        servers.hub.put_secret("flux-system", "edge1-kubeconfig", &kubeconfig);
        self.hub(servers)
    }
}

/// `namespace` is "" for none.
pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if !namespace.is_empty() {
        object["metadata"]["namespace"] = namespace.into();
    }
    object
}

pub fn config_map(namespace: &str, name: &str) -> Value {
    object("v1", "ConfigMap", namespace, name)
}

pub fn namespace(name: &str) -> Value {
    object("v1", "Namespace", "", name)
}

pub fn annotated(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["annotations"][key] = value.into();
    object
}

pub fn local_config(object: Value) -> Value {
    annotated(object, "config.kubernetes.io/local-config", "true")
}
