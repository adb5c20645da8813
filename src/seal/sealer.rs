//! When sealing and opening are possible, and what to tell the user when they are not.

use std::time::SystemTime;

use super::key_order;
use super::keyring::Keyring;
use super::sops::{self, Value};
use crate::config::Cluster;
use crate::krm::{Finding, Host, Package, annotation, path};
use crate::yaml::Node;

pub const RECIPIENTS_FIELD: &str = "hub.recipients";
pub const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the hub's key file";

pub struct Sealer<'p> {
    pub(super) package: &'p Package<'p>,
    keyring: &'p Keyring,
    now: String,
}

pub fn hub_recipients(cluster: &Cluster) -> Vec<&str> {
    let unique: indexmap::IndexSet<&str> =
        cluster.config.hub.recipients.iter().map(|key| &**key).collect();
    unique.into_iter().collect()
}

/// The sops command that takes `file` to `wanted`, unless it has just those recipients.
pub fn rekey_command(sealed: &Node, wanted: &[&str], file: &str) -> Option<String> {
    let present = sops::recipients(sealed);
    let flag = |name: &str, these: &[&str], without: &[&str]| {
        let keys: Vec<&str> = these.iter().copied().filter(|key| !without.contains(key)).collect();
        if keys.is_empty() {
            String::new()
        } else {
            format!(" --{name} {}", path::for_shell(&keys.join(",")))
        }
    };
    let flags = flag("add-age", wanted, &present) + &flag("rm-age", &present, wanted);
    (!flags.is_empty()).then(|| format!("sops rotate -i{flags} {}", path::for_shell(file)))
}

/// `object` without its values, its `sops` block and the ids that make kpt restore its old key order.
pub fn shell_of(mut object: Node) -> Node {
    object.retain(|key, _| key != "sops" && !sops::SECTIONS.contains(&key));
    annotation::all_mut(&mut object).retain(|key, _| !annotation::HOST_IDS.contains(&key));
    object
}

impl<'p> Sealer<'p> {
    pub fn new(package: &'p Package<'p>, keyring: &'p Keyring, now: SystemTime) -> Self {
        Sealer { package, keyring, now: humantime::format_rfc3339_seconds(now).to_string() }
    }

    /// Makes fresh ciphertext for `file`, which the config's `field` asks for.
    pub(super) fn seal(
        &self,
        shell: Node,
        values: &mut Vec<Value>,
        recipients: &[&str],
        field: &str,
        file: &str,
    ) -> Result<Node, Finding> {
        if self.package.host == Host::Kustomize {
            return Err(Finding::error(
                field,
                "this needs fresh ciphertext, and kustomize would get another on every build",
                "write the files with `bootstrap-cluster render DIR`, or name a Secret that sops has sealed with `seal`",
            ));
        }
        if recipients.is_empty() {
            let remedy = "add the `age1...` that `age-keygen -y HUBKEYFILE` prints, with no `#` before it, or use only `copy` sources and `cluster.key: none`";
            return Err(Finding::error(
                RECIPIENTS_FIELD,
                "there is something to seal, but no key to seal it to",
                remedy,
            ));
        }
        if file.ends_with(".json") {
            // kpt sorts the keys of a JSON file bytewise.
            values.sort_by(|a, b| a.key.cmp(&b.key));
        } else {
            key_order::sort(values, |value| &value.key);
        }
        values.sort_by_key(|value| value.section);
        sops::encrypt(shell, values, recipients, &self.now).map_err(|error| {
            Finding::error(
                RECIPIENTS_FIELD,
                format!("sealing failed: {error}"),
                "check the keys and run again",
            )
        })
    }

    pub(super) fn open(&self, sealed: &Node) -> Result<Vec<Value>, String> {
        sops::decrypt(sealed, self.keyring)
    }

    /// Gives `shell` the values of `sealed`: as they are, or sealed anew if the recipients changed.
    pub(super) fn carry_over(
        &self,
        sealed: &Node,
        shell: Node,
        recipients: &[&str],
        file: &str,
    ) -> Result<Node, Finding> {
        let Some(command) =
            rekey_command(sealed, recipients, file).filter(|_| !recipients.is_empty())
        else {
            return Ok(sops::with_ciphertext_of(sealed, shell));
        };
        let mut values = self.open(sealed).map_err(|reason| {
            let cause =
                format!("the recipients changed, so {file} has to be sealed anew, but {reason}");
            let remedy =
                format!("set SOPS_AGE_KEY_FILE to a key that opens it now, or run in the package's folder `{command}`");
            Finding::error(RECIPIENTS_FIELD, cause, remedy)
        })?;
        self.seal(shell, &mut values, recipients, RECIPIENTS_FIELD, file)
    }
}
