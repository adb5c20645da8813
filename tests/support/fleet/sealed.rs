//! Opens the package's sealed files, and runs the sops commands that a render suggests.

use serde_json::Value;

use super::Fleet;
use crate::support::command::{Cmd, Output};
use crate::support::keys::AgeKey;
use crate::support::yaml::text;

impl Fleet {
    /// Opens a sealed file with the hub's key.
    #[track_caller]
    pub fn open(&self, path: &str) -> Value {
        self.hub_key.decrypt_file(&self.path(path))
    }

    /// Opens the generated Secret of this name with the hub's key.
    #[track_caller]
    pub fn open_secret(&self, name: &str) -> Value {
        self.open(&self.file_of("Secret", name))
    }

    /// The `stringData` of a sealed file.
    #[track_caller]
    pub fn values(&self, path: &str, key: &AgeKey) -> Value {
        key.decrypt(&self.read(path))["stringData"].take()
    }

    pub fn can_open(&self, path: &str, key: &AgeKey) -> bool {
        key.can_decrypt(&self.read(path))
    }

    /// The cluster's first generated key.
    #[track_caller]
    pub fn cluster_key(&self) -> AgeKey {
        let file = self.in_package(&format!("bootstrap/{}/secrets/fleet-age.yaml", self.cluster()));
        AgeKey::parse(text(&self.open(&file)["stringData"]["age.agekey"]))
    }

    /// The generated keys in `path`, oldest first.
    #[track_caller]
    pub fn cluster_keys(&self, path: &str) -> Vec<AgeKey> {
        let values = self.values(path, &self.hub_key);
        let mut entries: Vec<_> = values.as_object().unwrap().iter().collect();
        entries.sort_by_key(|(name, _)| (name.len(), *name));
        entries.into_iter().map(|(_, key)| AgeKey::parse(text(key))).collect()
    }

    /// Neither a file nor the output contains `secret`.
    #[track_caller]
    pub fn assert_not_leaked(&self, secret: &str, output: &Output) {
        assert_eq!(self.snapshot().files_containing(secret), [""; 0], "{secret:?} is unencrypted");
        assert!(!output.stdout.contains(secret) && !output.stderr.contains(secret), "{output:?}");
    }

    /// A bash script in the package's folder, with `key` set for sops.
    pub fn bash(&self, key: &AgeKey, script: &str) -> Cmd {
        let bash = self.tool("bash").cwd(self.path(self.folder()));
        bash.args(["-ec", script]).env("SOPS_AGE_KEY", &key.identity)
    }

    /// Runs every sops command that a render printed, and returns their number.
    #[track_caller]
    pub fn run_sops_commands(&self, output: &Output, key: &AgeKey) -> usize {
        let commands = output.sops_commands();
        for command in &commands {
            self.bash(key, command).succeeds();
        }
        commands.len()
    }
}
