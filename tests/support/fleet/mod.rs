//! The package that tests render: a repository with one config and a hub key of its own.
//!
//! This file creates the package and edits its inputs. Every path starts at the repository's root.

mod generated;
mod generator;
mod hub;
mod render;
mod sealed;
pub mod text;

use std::ops::Deref;

use serde_json::{Value, json};

use super::keys::{self, AgeKey};
use super::objects::{kptfile, local_config, merge, secret, to_yaml};
use super::repo::Repo;
use super::servers::certificates::Certificate;
use super::yaml;

#[allow(unused_imports)]
pub use generator::carried_by;

pub const URL: &str = "https://git.example.com/acme/fleet.git";

pub const CONFIG: &str = "fleet/bootstrap.yaml";
pub const HUB_FILE: &str = "fleet/hub/edge-01.yaml";
pub const SYNC_FILE: &str = "fleet/bootstrap/edge-01/sync/sync.yaml";
pub const KEY_FILE: &str = "fleet/bootstrap/edge-01/secrets/fleet-age.yaml";
pub const AUTH_FILE: &str = "fleet/bootstrap/edge-01/secrets/fleet-auth.yaml";
pub const SOPS_CONFIG: &str = "fleet/profiles/edge-01/.sops.yaml";
pub const CA_FILE: &str = "fleet/edge-01-ca.yaml";
pub const CLIENT_FILE: &str = "fleet/edge-01-client-certificate.yaml";

/// The paths in a package from `Fleet::at_root`.
pub mod at_root {
    pub const CONFIG: &str = "bootstrap.yaml";
    pub const KEY_FILE: &str = "bootstrap/edge/secrets/fleet-age.yaml";
}

/// Changes to a config's `spec`, as a JSON value or as YAML text at any indentation.
pub trait Changes {
    fn into_value(self) -> Value;
}

impl Changes for Value {
    fn into_value(self) -> Value {
        self
    }
}

impl<T: AsRef<str> + ?Sized> Changes for &T {
    fn into_value(self) -> Value {
        yaml::document(self.as_ref())
    }
}

/// The hosts that write files.
#[derive(Clone, Copy, Debug)]
pub enum Host {
    Kpt,
    Folder,
}

pub const HOSTS: [Host; 2] = [Host::Kpt, Host::Folder];

/// Turns `fn name(host: Host)` into the tests `name::folder` and `name::with_tools::kpt`.
#[macro_export]
macro_rules! test_under_each_host {
    ($name:ident) => {
        mod $name {
            #[test]
            fn folder() {
                super::$name($crate::support::fleet::Host::Folder);
            }

            mod with_tools {
                #[test]
                fn kpt() {
                    super::super::$name($crate::support::fleet::Host::Kpt);
                }
            }
        }
    };
}

pub struct Fleet {
    pub repo: Repo,
    pub hub_key: AgeKey,
    /// The package's folder with a trailing slash, or "" for the root.
    prefix: &'static str,
    /// The config before any change.
    base: Value,
}

impl Deref for Fleet {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Fleet {
    /// The kpt package `fleet` for the cluster `edge-01`, in a public repository.
    pub fn new(changes: impl Changes) -> Self {
        let key = AgeKey::generate();
        let base = config("edge-01", &key, json!({"fleet": {"path": "fleet"}}));
        Self::create("fleet/", key, base, changes).with_kptfile()
    }

    /// The manual's first example, which is `new` with Git credentials that are copied from the hub.
    pub fn example(changes: impl Changes) -> Self {
        let key = AgeKey::generate();
        let base = example_config(&key, json!({}));
        Self::create("fleet/", key, base, changes).with_kptfile()
    }

    /// The smallest package: one config, for the cluster `edge`, at the repository's root.
    pub fn at_root(changes: impl Changes) -> Self {
        let key = AgeKey::generate();
        let base = config("edge", &key, json!({}));
        Self::create("", key, base, changes)
    }

    /// The folder `fleet` with exactly these bytes as its config. See `text` for configs.
    pub fn from_text(config: impl AsRef<[u8]>) -> Self {
        let hub_key = text::HUB.clone();
        let base = example_config(&hub_key, json!({}));
        let fleet = Self { repo: Repo::empty(), hub_key, prefix: "fleet/", base };
        fleet.write(CONFIG, config);
        fleet
    }

    fn create(prefix: &'static str, hub_key: AgeKey, base: Value, changes: impl Changes) -> Self {
        let fleet = Self { repo: Repo::empty(), hub_key, prefix, base };
        fleet.configure(changes);
        fleet
    }

    /// Adds a Kptfile whose pipeline runs the binary with the config.
    pub fn with_kptfile(self) -> Self {
        self.write_kptfile(self.folder(), Some("bootstrap.yaml"));
        self
    }

    /// Enough for the product to see a new repository, without running Git.
    pub fn in_checkout(self) -> Self {
        self.write(".git/config", "");
        self
    }

    fn folder(&self) -> &str {
        self.prefix.strip_suffix('/').unwrap_or(".")
    }

    fn in_package(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    fn cluster(&self) -> &str {
        yaml::text(&self.base["metadata"]["name"])
    }

    /// Writes the config again with only these changes. Earlier changes are dropped.
    pub fn configure(&self, changes: impl Changes) -> &Self {
        self.put_config(self.base.clone(), changes)
    }

    /// Changes the config as it is on disk: maps merge, lists replace, and null removes.
    pub fn set(&self, changes: impl Changes) -> &Self {
        self.put_config(self.document(&self.in_package("bootstrap.yaml")), changes)
    }

    fn put_config(&self, mut config: Value, changes: impl Changes) -> &Self {
        merge(&mut config["spec"], changes.into_value());
        self.put(&self.in_package("bootstrap.yaml"), &config)
    }

    /// As for a `Repo`, so that calls can be chained.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.repo.write(path, content);
        self
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        self.repo.replace(path, old, new);
        self
    }

    #[track_caller]
    pub fn remove(&self, path: &str) -> &Self {
        self.repo.remove(path);
        self
    }

    pub fn put(&self, path: &str, object: &Value) -> &Self {
        self.write(path, to_yaml(object));
        self
    }

    /// Writes an unencrypted Secret to `<name>.yaml` in the package.
    pub fn put_secret(&self, name: &str, values: Value) -> &Self {
        self.put(&self.in_package(&format!("{name}.yaml")), &secret("", name, values))
    }

    /// Seals a Secret for a cluster with the sops program and the cluster's `.sops.yaml`.
    pub fn put_sealed(&self, path: &str, cluster: &str, secret: &Value) -> &Self {
        let rules = self.path(&self.in_package(&format!("profiles/{cluster}/.sops.yaml")));
        self.write(path, keys::encrypt_with_config(&secret.to_string(), &rules));
        self
    }

    /// Writes the CA under the name that the `kubeconfigs` section expects.
    pub fn put_ca(&self, ca: &Certificate) -> &Self {
        self.put_secret(&format!("{}-ca", self.cluster()), json!({"ca.crt": ca.cert}))
    }

    /// Writes the client certificate under the name that the `kubeconfigs` section expects.
    pub fn put_client(&self, client: &Certificate) -> &Self {
        let values = json!({"tls.crt": client.cert, "tls.key": client.key});
        self.put_secret(&format!("{}-client-certificate", self.cluster()), values)
    }

    /// Writes a kpt package, with one file for each object, to a folder of this package.
    pub fn put_subpackage(&self, folder: &str, objects: &[Value]) -> &Self {
        let folder = self.in_package(folder);
        self.put(&format!("{folder}/Kptfile"), &kptfile(folder.rsplit('/').next().unwrap()));
        for (position, object) in objects.iter().enumerate() {
            self.put(&format!("{folder}/object-{position}.yaml"), object);
        }
        self
    }
}

/// The smallest config, with `changes` merged into its spec.
fn config(cluster: &str, hub_key: &AgeKey, changes: Value) -> Value {
    let mut config = local_config(json!({
        "apiVersion": "fn.kpt.dev/v1alpha1",
        "kind": "ClusterBootstrap",
        "metadata": {"name": cluster},
        "spec": {"hub": {"recipients": [hub_key.recipient]}, "fleet": {"url": URL}},
    }));
    merge(&mut config["spec"], changes);
    config
}

/// The manual's first config, with `changes` merged into its spec.
pub fn example_config(hub_key: &AgeKey, changes: Value) -> Value {
    let fleet = json!({"fleet": {"path": "fleet", "auth": {"copy": "fleet-git"}}});
    let mut config = config("edge-01", hub_key, fleet);
    merge(&mut config["spec"], changes);
    config
}

/// The change that takes the Git credentials from the Secret `git` in the package.
pub fn sealed_auth() -> Value {
    json!({"fleet": {"auth": {"copy": null, "seal": "git"}}})
}
