//! The example's package in a repository's folder `fleet`, with a hub key of its own.

use std::ops::Deref;

use serde_json::{Value, json};

use crate::support::command::{Cmd, Output};
use crate::support::files::Snapshot;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::yaml::{self, text};

pub const URL: &str = "https://git.example.com/acme/fleet.git";
pub const CONFIG_FILE: &str = "fleet/bootstrap.yaml";
pub const HUB_FILE: &str = "fleet/hub/edge-01.yaml";
pub const KEY_FILE: &str = "fleet/bootstrap/edge-01/secrets/fleet-age.yaml";
pub const AUTH_FILE: &str = "fleet/bootstrap/edge-01/secrets/fleet-auth.yaml";
pub const SOPS_CONFIG: &str = "fleet/profiles/edge-01/.sops.yaml";
pub const PASSWORD: &str = "a #b'\"*";

/// The hosts that write files.
#[derive(Clone, Copy, Debug)]
pub enum Host {
    Kpt,
    Folder,
}

pub const HOSTS: [Host; 2] = [Host::Kpt, Host::Folder];

/// The example's config, with `changes` merged into its spec.
pub fn config(recipient: &str, changes: Value) -> Value {
    let mut spec = json!({
        "hub": {"recipients": [recipient]},
        "fleet": {"url": URL, "path": "fleet", "auth": {"copy": "fleet-git"}},
    });
    merge(&mut spec, changes);
    json!({
        "apiVersion": "fn.kpt.dev/v1alpha1",
        "kind": "ClusterBootstrap",
        "metadata": {"name": "edge-01", "annotations": {"config.kubernetes.io/local-config": "true"}},
        "spec": spec,
    })
}

/// Maps merge, and null removes.
pub fn merge(base: &mut Value, changes: Value) {
    let (Some(fields), Value::Object(changed)) = (base.as_object_mut(), &changes) else {
        *base = changes;
        return;
    };
    for (key, change) in changed.clone() {
        match change {
            Value::Null => _ = fields.shift_remove(&key),
            _ => merge(fields.entry(key).or_insert(Value::Null), change),
        }
    }
}

/// The change that takes the Git credentials from the Secret `git` among the items.
pub fn sealed_auth() -> Value {
    json!({"fleet": {"auth": {"copy": null, "seal": "git"}}})
}

pub fn secret(name: &str, values: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": values})
}

pub fn login() -> Value {
    secret("git", json!({"password": PASSWORD, "username": "deploy-bot"}))
}

pub fn config_map(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}})
}

pub fn kptfile(name: &str) -> Value {
    json!({"apiVersion": "kpt.dev/v1", "kind": "Kptfile", "metadata": {"name": name}})
}

pub fn to_yaml(object: &Value) -> String {
    serde_yaml::to_string(object).unwrap()
}

pub struct Fleet {
    repo: Repo,
    pub hub: AgeKey,
}

impl Deref for Fleet {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Fleet {
    pub fn new() -> Self {
        Self::with(json!({}))
    }

    pub fn with(changes: Value) -> Self {
        let fleet = Fleet { repo: Repo::empty(), hub: AgeKey::generate() };
        let mut kptfile = kptfile("fleet");
        kptfile["pipeline"]["mutators"] =
            json!([{"exec": "bootstrap-cluster", "configPath": "bootstrap.yaml"}]);
        fleet.put("fleet/Kptfile", &kptfile).configure(changes);
        fleet
    }

    /// Replaces the config by the example's with `changes`.
    pub fn configure(&self, changes: Value) -> &Self {
        self.put(CONFIG_FILE, &config(&self.hub.recipient, changes))
    }

    pub fn put(&self, path: &str, object: &Value) -> &Self {
        self.write(path, to_yaml(object));
        self
    }

    pub fn under(&self, host: Host) -> Cmd {
        match host {
            Host::Kpt => self.kpt_render("fleet"),
            Host::Folder => self.render("fleet"),
        }
    }

    /// `kpt fn eval` with the example's settings for `cluster`.
    pub fn eval(&self, cluster: &str) -> Cmd {
        let settings = [
            &format!("cluster={cluster}"),
            &format!("hub.recipients={}", self.hub.recipient),
            &format!("fleet.url={URL}"),
            "fleet.path=fleet",
            "fleet.auth.copy=fleet-git",
        ];
        self.kpt_eval("fleet", &settings)
    }

    pub fn package(&self) -> Snapshot {
        Snapshot::of(&self.path("fleet"))
    }

    /// Renders, and gives the files that changed, from the package's folder.
    #[track_caller]
    pub fn changes(&self, host: Host) -> Vec<String> {
        let before = self.package();
        self.under(host).succeeds();
        self.package().changed_since(&before)
    }

    #[track_caller]
    pub fn assert_settled(&self, host: Host) {
        assert_eq!(self.changes(host), [""; 0], "under {host:?}");
    }

    /// Renders, which must fail and leave every file as it was.
    #[track_caller]
    pub fn refused(&self, host: Host) -> Output {
        let before = self.snapshot();
        let output = self.under(host).fails();
        assert_eq!(self.snapshot().changed_since(&before), [""; 0], "under {host:?}");
        output
    }

    /// Opens a sealed file with sops and the hub's key.
    #[track_caller]
    pub fn open(&self, path: &str) -> Value {
        yaml::document(&self.hub.sops().arg("decrypt").arg(self.path(path)).succeeds().stdout)
    }

    #[track_caller]
    pub fn cluster_key(&self) -> AgeKey {
        AgeKey::parse(text(&self.open(KEY_FILE)["stringData"]["age.agekey"]))
    }

    #[track_caller]
    pub fn assert_nowhere(&self, secret: &str, output: &Output) {
        assert_eq!(self.snapshot().files_containing(secret), [""; 0], "{secret:?} is in clear");
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }
}
