//! What `copy` and `seal` mean for each use of a secret.

use super::types::{Keys, SecretEntry, Source};
use crate::krm::Finding;
use crate::model::checked::GitUrl;
use crate::model::{Needs, Origin, Secret, flux};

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
const USE_SEAL: &str = "put the Secret in the package and write `seal: NAME`";

/// What a use of a secret asks of it.
#[derive(Clone, Copy)]
pub struct Usage {
    /// Pairs of new key and old key.
    pub default_keys: &'static [(&'static str, &'static str)],
    pub needs: Needs,
}

impl Usage {
    pub const LOGIN: Usage = Usage {
        default_keys: &[("username", "username"), ("password", "password")],
        needs: Needs(&[]),
    };

    /// For a value of several lines, which only `seal` can carry.
    pub const fn sealed_only(needs: Needs) -> Usage {
        Usage { default_keys: &[], needs }
    }

    pub(super) fn for_git(url: &GitUrl) -> Usage {
        const HTTPS: Needs = Needs(&[
            &["username", "password"],
            &["bearerToken"],
            &["ca.crt"],
            &["caFile"],
            &["tls.crt", "tls.key"],
            &["githubAppPrivateKey"],
        ]);
        match url.is_ssh() {
            true => Usage::sealed_only(Needs(&[&["identity", "known_hosts"]])),
            // A URL that was refused does not say which keys are needed.
            false if url.is_empty() => Usage::LOGIN,
            false => Usage { needs: HTTPS, ..Usage::LOGIN },
        }
    }
}

impl Source {
    /// The origin of a Secret that is put to `usage`. After a mistake it is one without values.
    pub fn origin(&self, usage: Usage, field: &str, findings: &mut Vec<Finding>) -> Origin {
        let origin = match (&self.copy, &self.seal, &self.keys) {
            (Some(from), None, keys) => copied_keys(keys.as_ref(), usage, field)
                .map(|keys| Origin::Copy { from: from.to_string(), keys }),
            (None, Some(from), None) => {
                Ok(Origin::Seal { from: from.to_string(), needs: usage.needs, keeps_type: false })
            }
            (None, Some(_), Some(_)) => Err(Finding::error(
                format!("{field}.keys"),
                "a sealed Secret is copied whole, and its values cannot change their keys",
                "remove `keys`, and name the keys in the Secret itself",
            )),
            _ => Err(Finding::error(
                field,
                "a source has either `copy` or `seal`",
                "write `{copy: NAME}` for a Secret on the hub, or `{seal: NAME}` for one in the package",
            )),
        };
        origin.unwrap_or_else(|finding| {
            findings.push(finding);
            Origin::Public
        })
    }
}

fn copied_keys(
    keys: Option<&Keys>,
    usage: Usage,
    field: &str,
) -> Result<Vec<(String, String)>, Finding> {
    if usage.default_keys.is_empty() {
        let cause =
            format!("this needs {}, and `copy` carries single-line values only", usage.needs);
        return Err(Finding::error(format!("{field}.copy"), cause, USE_SEAL));
    }
    let pair = |new: &str, old: &str| (new.to_owned(), old.to_owned());
    let mut pairs: Vec<(String, String)> = match keys {
        None => usage.default_keys.iter().map(|(new, old)| pair(new, old)).collect(),
        Some(Keys::List(keys)) => keys.iter().map(|key| pair(key, key)).collect(),
        Some(Keys::Map(keys)) => keys.iter().map(|(new, old)| pair(new, old)).collect(),
    };
    pairs.sort();
    pairs.dedup();
    let refuse =
        |cause: String, remedy: &str| Err(Finding::error(format!("{field}.keys"), cause, remedy));
    let new_keys: Vec<&str> = pairs.iter().map(|(new, _)| new.as_str()).collect();
    if let Some(key) = new_keys.iter().find(|key| MULTI_LINE_KEYS.contains(key)) {
        return refuse(
            format!("`{key}` has several lines, and `copy` carries single-line values only"),
            USE_SEAL,
        );
    }
    let is_variable = |key: &str| {
        key != "sq" && !key.contains(['.', '-']) && !key.starts_with(|c: char| c.is_ascii_digit())
    };
    if let Some((_, old)) = pairs.iter().find(|(_, old)| !is_variable(old)) {
        return refuse(
            format!(
                "Flux cannot substitute the hub Secret's key `{old}`: it has `.` or `-`, starts with a digit, or is `sq`"
            ),
            "rename it on the hub and map it with `keys: {NEW: OLD}`, or use `seal`",
        );
    }
    if pairs.is_empty() {
        return refuse("no key is named".to_owned(), "name the keys to copy, or remove `keys`");
    }
    if !usage.needs.are_met_by(&new_keys) {
        return refuse(
            format!("the copy needs {}", usage.needs),
            "map the hub Secret's keys with `keys: {NEW: OLD}`",
        );
    }
    Ok(pairs)
}

impl SecretEntry {
    pub fn secret(&self, position: usize, findings: &mut Vec<Finding>) -> Secret {
        let kind = self.kind.as_deref().unwrap_or_default();
        let default_keys: &[(&str, &str)] = match kind {
            "kubernetes.io/dockerconfigjson" => &[(".dockerconfigjson", "dockerconfigjson")],
            "kubernetes.io/dockercfg" => &[(".dockercfg", "dockercfg")],
            "kubernetes.io/tls" | "kubernetes.io/ssh-auth" => &[],
            _ => Usage::LOGIN.default_keys,
        };
        let usage = Usage { default_keys, needs: Needs::of_type(kind) };
        let field = format!("secrets[{position}].from");
        let mut origin = self.from.origin(usage, &field, findings);
        if let Origin::Seal { keeps_type, .. } = &mut origin {
            *keeps_type = self.kind.is_none();
        }
        // A Secret's type cannot be changed in place.
        let secret =
            Secret::new(&self.name, &self.namespace, origin, &field).annotated(flux::RECREATE);
        Secret { kind: self.kind.as_deref().map(str::to_owned), ..secret }
    }
}
