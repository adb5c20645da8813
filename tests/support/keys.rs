//! Throw-away age keys, and the sops program with them.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::command::Cmd;
use super::tools::tool;
use super::yaml;

#[derive(Clone)]
pub struct AgeKey {
    /// `AGE-SECRET-KEY-…`
    pub identity: String,
    /// `age1…`
    pub recipient: String,
}

impl AgeKey {
    pub fn generate() -> Self {
        Self::parse(&tool("age-keygen").succeeds().stdout)
    }

    /// The last key of a key file.
    pub fn parse(key_file: &str) -> Self {
        let identity = key_file.lines().rfind(|line| line.starts_with("AGE-SECRET-KEY-"));
        let identity = identity.expect("no age key in the file").to_owned();
        let recipient = tool("age-keygen").arg("-y").stdin(&identity).succeeds().stdout;
        Self { identity, recipient: recipient.trim().to_owned() }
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
        yaml::document(&self.decrypt_command(sealed).succeeds().stdout)
    }

    pub fn can_decrypt(&self, sealed: &str) -> bool {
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
