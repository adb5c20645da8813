//! When sealing and decrypting are possible, and what to tell the user when they are not.

use std::time::SystemTime;

use super::key_order;
use super::keyring::Keyring;
use super::locked::{Locked, LockedFiles};
use super::script::Script;
use super::sops::{self, Value};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{self, Host, ObjectExt};
use crate::layout::annotation;
use crate::package::{Package, Purpose};
use crate::plan::key::{are_examples, is_sealed_to_examples};
use crate::yaml::Node;

pub const RECIPIENTS_FIELD: &str = "hub.recipients";
pub const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the hub's key file";
/// A Secret would be sealed to an example's key, which nobody has.
const EXAMPLE_RECIPIENT: Code = Code::error("example-recipient");

pub struct Sealer<'p> {
    pub(super) package: &'p Package<'p>,
    pub(super) keyring: &'p Keyring,
    now: String,
    pub(super) locked: LockedFiles,
}

/// The sops command that changes the recipients of `file` to `wanted`, if they differ.
pub fn rotate_command(sealed: &Node, wanted: &[&str], file: &str) -> Option<String> {
    Some(Script::rotate(&sops::recipients(sealed), wanted)?.for_file(file))
}

/// Removes a Secret's values, its `sops` block and the ids that make kpt restore its old key order.
pub fn without_values(mut secret: Node) -> Node {
    secret.retain(|key, _| key != "sops" && !sops::SECTIONS.contains(&key));
    krm::annotation::all_mut(&mut secret)
        .retain(|key, _| !krm::annotation::HOST_IDS.contains(&key));
    secret
}

/// Whether new ciphertext can be made for the Secret that `field` asks for.
pub fn check_possible(
    host: Host,
    recipients: &[&str],
    field: &FieldPath,
) -> Result<(), Diagnostic> {
    if !host.keeps_output {
        let cause = "this needs new ciphertext, which would change on every kustomize build";
        let remedy = "add it to the config with `bootstrap-cluster seal DIR [SECRET_FILE...]`, on the folder that you build, or write the files with `bootstrap-cluster render DIR`";
        return Err(Diagnostic::new(Code::NEEDS_SEAL, cause, remedy).at(field));
    }
    if recipients.is_empty() {
        let cause = "there is something to seal, but no key to seal it to";
        let remedy = "add the `age1...` that `age-keygen -y HUBKEYFILE` prints, with no `#` before it, or use only `copy` for secrets and set `cluster.key: none`";
        return Err(Diagnostic::new(Code::MISSING_RECIPIENT, cause, remedy).at(RECIPIENTS_FIELD));
    }
    Ok(())
}

impl<'p> Sealer<'p> {
    pub fn new(package: &'p Package<'p>, keyring: &'p Keyring, now: SystemTime) -> Self {
        Sealer {
            package,
            keyring,
            now: humantime::format_rfc3339_seconds(now).to_string(),
            locked: LockedFiles::default(),
        }
    }

    /// Adds `values` to `secret` as new ciphertext, in the order that `file` will keep.
    pub(super) fn seal(
        &self,
        secret: Node,
        values: &mut Vec<Value>,
        recipients: &[&str],
        field: &FieldPath,
        file: &str,
    ) -> Result<Node, Diagnostic> {
        check_possible(self.package.host, recipients, field)?;
        if are_examples(recipients) {
            let cause = "nobody has the private key of this example, so a Secret that is sealed to it would be lost";
            let remedy = "replace it with the `age1...` that `age-keygen -y HUBKEYFILE` prints";
            return Err(Diagnostic::new(EXAMPLE_RECIPIENT, cause, remedy).at(RECIPIENTS_FIELD));
        }
        self.seal_new(secret, values, recipients, field, file)
    }

    /// Like [`seal`](Self::seal), for values that this run has made up, and so cannot lose.
    pub(super) fn seal_new(
        &self,
        secret: Node,
        values: &mut Vec<Value>,
        recipients: &[&str],
        field: &FieldPath,
        file: &str,
    ) -> Result<Node, Diagnostic> {
        check_possible(self.package.host, recipients, field)?;
        if file.ends_with(".json") {
            // kpt sorts the keys of a JSON file bytewise.
            values.sort_by(|a, b| a.key.cmp(&b.key));
        } else {
            key_order::sort(values, |value| &value.key);
        }
        values.sort_by_key(|value| value.section);
        sops::encrypt(secret, values, recipients, &self.now).map_err(|error| {
            Diagnostic::new(
                Code::BUG,
                format!("sealing failed: {error}"),
                "check the keys and run again",
            )
            .at(RECIPIENTS_FIELD)
        })
    }

    pub(super) fn decrypt(&self, sealed: &Node) -> Result<Vec<Value>, String> {
        sops::decrypt(sealed, self.keyring)
    }

    /// Like [`decrypt`](Self::decrypt), for values that will get a new data key.
    pub(super) fn decrypt_for_sealing(&self, sealed: &Node) -> Result<Vec<Value>, String> {
        match sops::other_key_kinds(sealed).first() {
            Some(kind) => Err(format!("it also has a `{kind}` key, which only sops can keep")),
            None => self.decrypt(sealed),
        }
    }

    /// Adds the values of `sealed` to `secret`. They are sealed again only if the recipients changed.
    /// `file` is `None` for a Secret in the config.
    pub(super) fn carry_over(
        &self,
        sealed: &Node,
        secret: Node,
        recipients: &[&str],
        file: Option<&str>,
    ) -> Result<Node, Diagnostic> {
        let place = file.unwrap_or("a Secret in the config");
        let script = match Script::rotate(&sops::recipients(sealed), recipients) {
            Some(script) if !recipients.is_empty() => script,
            _ => return Ok(sops::with_ciphertext_of(sealed, secret)),
        };
        if is_sealed_to_examples(sealed) {
            let cause = format!("{place} is sealed to the key of an example, which nobody has");
            let remedy = "write that Secret again in clear, with your own values, or remove it";
            return Err(Diagnostic::new(EXAMPLE_RECIPIENT, cause, remedy).at(RECIPIENTS_FIELD));
        }
        let is_left_to_sops = self.package.invocation.purpose == Purpose::Rekey
            && !sops::is_age_only(sealed)
            && sealed.annotation(annotation::SEALED).is_some();
        if is_left_to_sops {
            return Ok(sops::with_ciphertext_of(sealed, secret));
        }
        let mut values = self.decrypt_for_sealing(sealed).map_err(|reason| {
            let cause = format!("the recipients changed, so {place} has to be sealed again");
            let locked = Locked { cause, reason, sealed, file, script };
            self.locked.report(locked, self.package).at(RECIPIENTS_FIELD)
        })?;
        self.seal(secret, &mut values, recipients, &RECIPIENTS_FIELD.into(), place)
    }
}

#[cfg(test)]
mod tests {
    use super::rotate_command;

    #[test]
    fn the_rotate_command_names_only_the_recipients_that_change() {
        let sealed = crate::yaml::parse("sops: {age: [{recipient: a}, {recipient: b}]}").unwrap();
        assert_eq!(rotate_command(&sealed, &["b", "a"], "f.yaml"), None);
        assert_eq!(
            rotate_command(&sealed, &["b", "c"], "my f.yaml").unwrap(),
            "sops rotate -i --add-age c --rm-age a 'my f.yaml'"
        );
    }
}
