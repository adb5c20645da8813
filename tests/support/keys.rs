//! Throw-away age keys, and the sops program with them.
//!
//! The full run reads keys with age-keygen and opens files with sops. The fast run has neither, so
//! the same tests use the age crate and `sops_file` there.

use std::fs;
use std::path::Path;

use secrecy::ExposeSecret;
use serde_json::{Value, json};

use super::command::Cmd;
use super::tools::{is_fast_run, tool};
use super::{files, sops_file, yaml};

#[derive(Clone)]
pub struct AgeKey {
    /// `AGE-SECRET-KEY-…`
    pub identity: String,
    /// `age1…`
    pub recipient: String,
}

impl AgeKey {
    /// An X25519 key, which is what age-keygen makes by default.
    #[allow(deprecated)]
    pub fn generate() -> Self {
        let key = age::x25519::Identity::generate();
        Self {
            identity: key.to_string().expose_secret().into(),
            recipient: key.to_public().to_string(),
        }
    }

    /// The last key of a key file.
    pub fn parse(key_file: &str) -> Self {
        let identity = key_file.lines().rfind(|line| line.starts_with("AGE-SECRET-KEY-"));
        let identity = identity.expect("no age key in the file").to_owned();
        let recipient = if is_fast_run() {
            identity.parse::<age::x25519::Identity>().unwrap().to_public().to_string()
        } else {
            tool("age-keygen").arg("-y").stdin(&identity).succeeds().stdout.trim().to_owned()
        };
        Self { identity, recipient }
    }

    /// `sops`, holding this key and no other.
    pub fn sops(&self) -> Cmd {
        tool("sops").env("SOPS_AGE_KEY", &self.identity)
    }

    /// Seals a Secret to this key, with a MAC that survives kpt and kustomize.
    pub fn encrypt(&self, secret: &str) -> String {
        encrypt(secret, &[&self.recipient], Mac::OnlyEncrypted)
    }

    /// Opens a sealed document, and checks its MAC.
    #[track_caller]
    pub fn decrypt(&self, sealed: &str) -> Value {
        if is_fast_run() {
            return sops_file::decrypt(sealed, &self.identity).unwrap();
        }
        yaml::document(&self.decrypt_command(sealed).succeeds().stdout)
    }

    /// Opens a sealed YAML or JSON file, and checks its MAC.
    #[track_caller]
    pub fn decrypt_file(&self, path: &Path) -> Value {
        if is_fast_run() {
            return self.decrypt(&files::read(path));
        }
        yaml::document(&self.sops().arg("decrypt").arg(path).succeeds().stdout)
    }

    pub fn can_decrypt(&self, sealed: &str) -> bool {
        if is_fast_run() {
            return sops_file::decrypt(sealed, &self.identity).is_ok();
        }
        self.decrypt_command(sealed).run().success()
    }

    fn decrypt_command(&self, sealed: &str) -> Cmd {
        self.sops().args(["decrypt", "--filename-override", "secret.yaml"]).stdin(sealed)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mac {
    /// What sops does unless told otherwise.
    WholeDocument,
    OnlyEncrypted,
}

/// Seals the `data` and `stringData` of a YAML document.
pub fn encrypt(secret: &str, recipients: &[&str], mac: Mac) -> String {
    let config = tempfile::NamedTempFile::new().unwrap();
    let rules = json!({"creation_rules": [{
        "age": recipients.join(","),
        "encrypted_regex": "^(data|stringData)$",
        "mac_only_encrypted": mac == Mac::OnlyEncrypted,
    }]});
    fs::write(&config, rules.to_string()).unwrap();
    encrypt_with_config(secret, config.path())
}

/// Seals a YAML document as a `.sops.yaml` says.
pub fn encrypt_with_config(secret: &str, config: &Path) -> String {
    tool("sops")
        .arg("--config")
        .arg(config)
        .args(["encrypt", "--filename-override", "secret.yaml"])
        .stdin(secret)
        .succeeds()
        .stdout
}
