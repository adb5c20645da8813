//! What each kind of secret source means for each use of a secret.

use indexmap::IndexMap;

use crate::api::core::PULL_SECRET_TYPE;
use crate::api::flux::RECREATE;
use crate::api::meta::ObjectMeta;
use crate::config::types::{SecretEntry, SecretSource, Settings};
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
        check_fields(source, &field)?;
        let origin = if let Some(from) = &source.copy {
            let is_encoded = source.encoding.is_some();
            Origin::Copy {
                from: from.to_string(),
                keys: self.copied_keys(source, &field)?,
                is_encoded,
            }
        } else if let Some(from) = &source.seal {
            Origin::Seal {
                from: from.to_string(),
                required: self.required,
                keeps_type: false,
                public_key: None,
            }
        } else if let Some(variables) = &source.env {
            if !self
                .required
                .are_in(&Vec::from_iter(source.named_keys().iter().map(String::as_str)))
            {
                let cause = format!("the Secret needs {}", self.required);
                let remedy = "name each under `env`, or under `values` if it is not secret";
                return Err(
                    Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field.key("env"))
                );
            }
            Origin::Env(
                variables.iter().map(|(key, name)| (key.to_string(), name.to_string())).collect(),
            )
        } else if source.name_or("") == metadata.name {
            Origin::Existing
        } else {
            let cause =
                format!("the cluster looks for this Secret under the name {}", metadata.name);
            return Err(Diagnostic::new(Code::INVALID_FIELD, cause, "write that name here")
                .at(field.key("existing")));
        };
        let mut secret = Secret::new(metadata, origin, field);
        for (key, value) in source.values.iter().flatten() {
            secret = secret.with_public(key.to_string(), value, false);
        }
        Ok(secret)
    }

    fn copied_keys(
        self,
        source: &SecretSource,
        field: &FieldPath,
    ) -> Result<Vec<(String, String)>, Diagnostic> {
        let is_encoded = source.encoding.is_some();
        if self.default_keys.is_empty() && !is_encoded {
            let cause = format!(
                "this needs {}, but `copy` supports only single-line values",
                self.required
            );
            return Err(Diagnostic::new(Code::INVALID_FIELD, cause, USE_SEAL).at(field.key("copy")));
        }
        let pair = |new: &str, old: &str| (new.to_owned(), old.to_owned());
        let mut pairs: Vec<(String, String)> = match &source.keys {
            None if self.default_keys.is_empty() => self.required.0[0]
                .iter()
                .map(|key| pair(key, &key.replace(['.', '-'], "_")))
                .collect(),
            None => self.default_keys.iter().map(|(new, old)| pair(new, old)).collect(),
            Some(keys) => keys.pairs(),
        };
        if source.keys.is_none() {
            let public = source.named_keys();
            pairs.retain(|(new, _)| !public.contains(new));
        }
        pairs.sort();
        let error = |cause: &str, remedy: &str| {
            Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field.key("keys")))
        };
        let mut new_keys: Vec<&str> = pairs.iter().map(|(new, _)| new.as_str()).collect();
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
        new_keys.extend(source.values.iter().flatten().map(|(key, _)| &**key));
        if !self.required.are_in(&new_keys) {
            return error(
                &format!("the copy needs {}", self.required),
                "map the hub Secret's keys with `keys: {NEW: OLD}`",
            );
        }
        Ok(pairs)
    }
}

/// Reports the fields that do not go together.
fn check_fields(source: &SecretSource, field: &FieldPath) -> Result<(), Diagnostic> {
    let SecretSource { copy, seal, env, existing, values, keys, encoding } = source;
    let invalid = |key: &'static str, cause: &str, remedy: &str| {
        Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field.key(key)))
    };
    let kinds = [copy.is_some(), seal.is_some(), env.is_some(), existing.is_some()];
    if kinds.into_iter().filter(|is_given| *is_given).count() != 1 {
        let cause = "a secret source has one of `copy`, `seal`, `env` and `existing`";
        let remedy = "write `{copy: NAME}` for a Secret on the hub, `{seal: NAME}` for one in the package, `{env: {KEY: VARIABLE}}` for `apply`, or `{existing: NAME}` for one on the cluster";
        return Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(field));
    }
    if seal.is_some() && keys.is_some() {
        let cause = "a sealed Secret is delivered whole, and its keys cannot be renamed";
        return invalid("keys", cause, "remove `keys`, and name the keys in the Secret itself");
    }
    for (key, is_given) in [("keys", keys.is_some()), ("encoding", encoding.is_some())] {
        if is_given && copy.is_none() {
            return invalid(key, &format!("`{key}` applies only to `copy`"), "remove it");
        }
    }
    if env.as_ref().is_some_and(IndexMap::is_empty) {
        return invalid("env", "must not be empty", "write it like `{password: GITHUB_TOKEN}`");
    }
    for (key, _) in values.iter().flatten() {
        if is_secret_key(key) {
            let cause = format!("`{key}` is secret, and would be in Git in clear");
            let error = Diagnostic::new(
                Code::SECRET_IN_CONFIG,
                cause,
                "take it from `env`, `seal` or `copy`",
            );
            return Err(error.at(field.key("values")));
        }
        if env.as_ref().is_some_and(|env| env.contains_key(key)) {
            return invalid(
                "values",
                &format!("`env` has the key `{key}` too"),
                "keep one of them",
            );
        }
    }
    Ok(())
}

fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    let endings = [
        "password",
        "token",
        "secret",
        "privatekey",
        ".key",
        "agekey",
        "dockerconfigjson",
        "dockercfg",
        "apikey",
        "accesskey",
    ];
    ["identity", "ssh"].contains(&key.as_str())
        || endings.iter().any(|ending| key.replace(['_', '-'], "").ends_with(ending))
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
