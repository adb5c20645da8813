//! What `copy` and `seal` mean for each use of a secret.

use crate::api::core::PULL_SECRET_TYPE;
use crate::api::flux::RECREATE;
use crate::api::meta::ObjectMeta;
use crate::config::types::{Keys, SecretEntry, SecretSource, Settings};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::layout;
use crate::plan::{Contribution, Origin, RequiredKeys, Secret};

/// Keys whose values have several lines, which Flux's substitution would join.
const MULTI_LINE_KEYS: [&str; 11] = [
    "identity",
    "known_hosts",
    "ca.crt",
    "caFile",
    "tls.crt",
    "tls.key",
    "ssh",
    "ssh-privatekey",
    "sshPrivateKey",
    "githubAppPrivateKey",
    "tlsClientCertKey",
];
const USE_SEAL: &str = "put the Secret in the package and write `seal: NAME`, or store its values on the hub as base64 text and add `encoding: base64`";

/// What one use of a secret needs from it.
#[derive(Clone, Copy)]
pub struct SecretUsage {
    /// What `copy` copies by default, as pairs of new key and old key.
    pub default_keys: &'static [(&'static str, &'static str)],
    pub required: RequiredKeys,
}

impl SecretUsage {
    pub const LOGIN: SecretUsage = SecretUsage {
        default_keys: &[("username", "username"), ("password", "password")],
        required: RequiredKeys(&[]),
    };

    pub const BASIC_AUTH: SecretUsage =
        SecretUsage { required: RequiredKeys(&[&["username", "password"]]), ..SecretUsage::LOGIN };

    pub fn of_type(secret_type: Option<&str>) -> SecretUsage {
        let default_keys: &[(&str, &str)] = match secret_type {
            Some(PULL_SECRET_TYPE) => &[(".dockerconfigjson", "dockerconfigjson")],
            Some("kubernetes.io/dockercfg") => &[(".dockercfg", "dockercfg")],
            Some("kubernetes.io/tls" | "kubernetes.io/ssh-auth") => &[],
            _ => SecretUsage::LOGIN.default_keys,
        };
        SecretUsage {
            default_keys,
            required: secret_type.map(RequiredKeys::of_type).unwrap_or_default(),
        }
    }

    /// For a value with several lines, which a copy can deliver only as base64.
    pub const fn multi_line(required: RequiredKeys) -> SecretUsage {
        SecretUsage { default_keys: &[], required }
    }

    /// The Secret that `source`, at `field` of the config, describes.
    pub fn secret(
        self,
        source: &SecretSource,
        metadata: ObjectMeta,
        field: impl Into<FieldPath>,
    ) -> Result<Secret, Diagnostic> {
        let field = field.into();
        let origin = match (&source.copy, &source.seal, &source.keys) {
            (Some(from), None, keys) => Origin::Copy {
                from: from.to_string(),
                keys: self.copied_keys(keys.as_ref(), source.encoding.is_some(), &field)?,
                is_encoded: source.encoding.is_some(),
            },
            (None, Some(_), None) if source.encoding.is_some() => {
                let error = Diagnostic::new(
                    Code::INVALID_FIELD,
                    "`encoding` applies only to `copy`",
                    "remove it",
                );
                return Err(error.at(field.key("encoding")));
            }
            (None, Some(from), None) => Origin::Seal {
                from: from.to_string(),
                required: self.required,
                keeps_type: false,
                public_key: None,
            },
            (None, Some(_), Some(_)) => {
                let error = Diagnostic::new(
                    Code::INVALID_FIELD,
                    "a sealed Secret is delivered whole, and its keys cannot be renamed",
                    "remove `keys`, and name the keys in the Secret itself",
                );
                return Err(error.at(field.key("keys")));
            }
            _ => {
                let error = Diagnostic::new(
                    Code::INVALID_FIELD,
                    "a secret source has either `copy` or `seal`",
                    "write `{copy: NAME}` for a Secret on the hub, or `{seal: NAME}` for one in the package",
                );
                return Err(error.at(field));
            }
        };
        Ok(Secret::new(metadata, origin, field))
    }

    fn copied_keys(
        self,
        keys: Option<&Keys>,
        is_encoded: bool,
        field: &FieldPath,
    ) -> Result<Vec<(String, String)>, Diagnostic> {
        if self.default_keys.is_empty() && !is_encoded {
            let cause = format!(
                "this needs {}, but `copy` supports only single-line values",
                self.required
            );
            return Err(Diagnostic::new(Code::INVALID_FIELD, cause, USE_SEAL).at(field.key("copy")));
        }
        let pair = |new: &str, old: &str| (new.to_owned(), old.to_owned());
        let mut pairs: Vec<(String, String)> = match keys {
            None if self.default_keys.is_empty() => self.required.0[0]
                .iter()
                .map(|key| pair(key, &key.replace(['.', '-'], "_")))
                .collect(),
            None => self.default_keys.iter().map(|(new, old)| pair(new, old)).collect(),
            Some(keys) => keys.pairs(),
        };
        pairs.sort();
        let error = |cause: &str, remedy: &str| {
            Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field.key("keys")))
        };
        let new_keys: Vec<&str> = pairs.iter().map(|(new, _)| new.as_str()).collect();
        if let Some(key) = new_keys.iter().find(|key| !is_encoded && MULTI_LINE_KEYS.contains(key))
        {
            return error(
                &format!("`{key}` has several lines, but `copy` supports only single-line values"),
                USE_SEAL,
            );
        }
        let is_variable =
            |key: &str| !key.contains(['.', '-']) && !key.starts_with(|c: char| c.is_ascii_digit());
        if let Some((_, old)) = pairs.iter().find(|(_, old)| !is_variable(old)) {
            return error(
                &format!(
                    "Flux cannot substitute the hub Secret's key `{old}`: it contains `.` or `-`, or starts with a digit"
                ),
                "rename it on the hub and map it with `keys: {NEW: OLD}`, or use `seal`",
            );
        }
        if pairs.is_empty() {
            return error("must not be empty", "name the keys to copy, or remove `keys`");
        }
        if !self.required.are_in(&new_keys) {
            return error(
                &format!("the copy needs {}", self.required),
                "map the hub Secret's keys with `keys: {NEW: OLD}`",
            );
        }
        Ok(pairs)
    }
}

/// The valid Secrets of `spec.secrets`.
pub fn listed_secrets(settings: &Settings, contribution: &mut Contribution) -> Vec<Secret> {
    let entries = FieldPath::from("secrets").entries(&settings.secrets);
    entries.filter_map(|(field, entry)| contribution.accept(listed_secret(entry, &field))).collect()
}

fn listed_secret(entry: &SecretEntry, field: &FieldPath) -> Result<Secret, Diagnostic> {
    let secret_type = entry.kind.as_deref();
    let usage = SecretUsage::of_type(secret_type);
    // A Secret's type cannot be changed in place.
    let mut metadata = ObjectMeta::new(&entry.name, &entry.namespace).annotated(RECREATE);
    metadata
        .labels
        .extend(entry.labels.iter().map(|(key, value)| (key.to_string(), value.to_string())));
    metadata
        .annotations
        .extend(entry.annotations.iter().map(|(key, value)| (key.to_string(), value.clone())));
    if entry.annotations.keys().any(|key| layout::annotation::is_reserved(key)) {
        let error = Diagnostic::new(
            Code::INVALID_FIELD,
            "this function or its host sets one of these annotations",
            "remove it",
        );
        return Err(error.at(field.key("annotations")));
    }
    let mut secret = usage.secret(&entry.from, metadata, field.key("from"))?;
    if let Origin::Seal { keeps_type, .. } = &mut secret.origin {
        *keeps_type = secret_type.is_none();
    }
    secret.is_needed_early = true;
    Ok(secret.with_type(secret_type))
}

#[cfg(test)]
mod tests {
    use crate::sections::testing::{error_fields, order_of};

    fn secrets(from: &str) -> String {
        format!("kubeconfigs: []\nsecrets: [{{name: a, namespace: b, from: {from}}}]")
    }

    #[test]
    fn a_secret_waits_for_its_namespace() {
        assert_eq!(
            order_of(&secrets("{copy: x}")),
            ["kubeconfigs", "namespaces", "copy-x<namespaces"]
        );
    }

    #[test]
    fn what_flux_cannot_copy_is_refused() {
        for keys in ["[identity]", "{a: b.c}", "[]"] {
            let fields = error_fields(&secrets(&format!("{{copy: x, keys: {keys}}}")));
            assert_eq!(fields, ["spec.secrets[0].from.keys"], "{keys}");
        }
    }
}
