//! Secrets as sections ask for them: a name, and where the values come from.

use std::sync::Arc;

use super::cluster::Cluster;
use super::key::{Guard, Ring};
use crate::api::meta::{ObjectMeta, StringMap};
use crate::api::{core, sops};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::Identity;
use crate::package::Package;
use crate::yaml::Text;

pub use super::key::{KeyEntries, Plaintext};

/// Sets of keys, one of which a Secret must have in full. With no set, any keys will do.
#[derive(Clone, Copy, Default)]
pub struct RequiredKeys(pub &'static [&'static [&'static str]]);

impl RequiredKeys {
    /// The keys that the API server requires for a Secret of this type.
    pub fn of_type(kind: &str) -> RequiredKeys {
        RequiredKeys(match kind {
            core::PULL_SECRET_TYPE => &[&[".dockerconfigjson"]],
            "kubernetes.io/dockercfg" => &[&[".dockercfg"]],
            "kubernetes.io/basic-auth" => &[&["username"], &["password"]],
            "kubernetes.io/tls" => &[&["tls.crt", "tls.key"]],
            "kubernetes.io/ssh-auth" => &[&["ssh-privatekey"]],
            _ => &[],
        })
    }

    pub fn are_in(self, keys: &[&str]) -> bool {
        let is_present = |required: &&str| keys.iter().any(|key| matches_key(required, key));
        self.0.is_empty() || self.0.iter().any(|set| set.iter().all(is_present))
    }

    /// Whether any of the sets has `key`.
    pub fn contains(self, key: &str) -> bool {
        self.0.iter().copied().flatten().any(|required| matches_key(required, key))
    }
}

/// A required key that starts with `*` matches any key with that ending.
fn matches_key(required: &str, key: &str) -> bool {
    required.strip_prefix('*').map_or(required == key, |ending| key.ends_with(ending))
}

impl std::fmt::Display for RequiredKeys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sets: Vec<String> =
            self.0.iter().map(|set| format!("`{}`", set.join("` and `"))).collect();
        f.write_str(&sets.join(", or "))
    }
}

/// A secret source that another Secret is built from.
pub struct Input {
    pub secret: String,
    pub field: FieldPath,
    /// For each value that is needed, the keys that may hold it.
    pub values: Vec<Vec<String>>,
}

pub struct Built {
    /// One for each of the recipe's `keys`.
    pub values: Vec<Plaintext>,
    /// The value of the recipe's `derived_annotation`.
    pub annotation: String,
}

type Build = dyn Fn(&[&Plaintext]) -> Result<Built, Vec<Diagnostic>> + Send + Sync;

/// How to build the values of a Secret from the values of others.
pub struct Recipe {
    pub keys: Vec<String>,
    pub inputs: Vec<Input>,
    /// Whether an input may be a password, whose digest would let anyone test guesses.
    pub is_guessable: bool,
    /// Everything else that the values depend on.
    pub settings: String,
    /// An annotation that is derived from the value.
    pub derived_annotation: Option<&'static str>,
    pub build: Box<Build>,
}

/// Where a Secret's values come from.
pub enum Origin {
    /// The hub copies one of its own Secrets. `keys` pairs each new key with the old one.
    Copy {
        from: String,
        keys: Vec<(String, String)>,
        /// Whether the values are base64 text.
        is_encoded: bool,
    },
    /// The ciphertext of a secret source.
    Seal {
        from: String,
        required: RequiredKeys,
        keeps_type: bool,
        /// For an age key: the public key that it must have.
        public_key: Option<String>,
    },
    /// `apply` reads each key from an environment variable, given as pairs of key and variable.
    Env(Vec<(String, String)>),
    /// Something else puts it on the cluster.
    Existing,
    /// The cluster's age keys.
    Generate {
        entries: KeyEntries,
        ring: Arc<Ring>,
    },
    Build(Recipe),
    /// It has only public fields.
    Public,
}

impl Origin {
    /// The error for `env` on a cluster that has a hub.
    pub fn env_needs_apply() -> Diagnostic {
        let remedy = "put the Secret on the hub and write `copy: NAME`, or use `seal`, or `delivery: direct`";
        Diagnostic::new(
            Code::UNSUPPORTED,
            "only `apply` reads the environment, and a hub runs these steps",
            remedy,
        )
    }
}

/// A value that is not secret, such as a URL, next to those that are.
pub struct PublicField {
    pub key: Text,
    pub value: String,
    /// Whether a value of the secret source with the same key replaces it.
    pub is_default: bool,
}

pub struct Secret {
    pub metadata: ObjectMeta,
    pub secret_type: Option<String>,
    pub origin: Origin,
    /// The config field that names the origin.
    pub field: FieldPath,
    /// Whether anything on the cluster may need it in order to start, as with a pull secret.
    pub is_needed_early: bool,
    /// For a copy that becomes a file of Helm values: each path in that file, and the key to put there.
    pub target_paths: StringMap,
    /// For a generated key that is only created: how its step tells that the live Secret is ours.
    pub guard: Option<Box<Guard>>,
    public_fields: Vec<PublicField>,
}

impl Secret {
    pub fn new(metadata: ObjectMeta, origin: Origin, field: impl Into<FieldPath>) -> Secret {
        Secret {
            metadata,
            secret_type: None,
            origin,
            field: field.into(),
            is_needed_early: false,
            target_paths: StringMap::new(),
            guard: None,
            public_fields: Vec::new(),
        }
    }

    pub fn at(self, field: impl Into<FieldPath>) -> Secret {
        Secret { field: field.into(), ..self }
    }

    pub fn with_type(self, secret_type: Option<&str>) -> Secret {
        Secret { secret_type: secret_type.map(str::to_owned), ..self }
    }

    pub fn with_public(mut self, key: impl Into<Text>, value: &str, is_default: bool) -> Secret {
        self.public_fields.push(PublicField {
            key: key.into(),
            value: value.to_owned(),
            is_default,
        });
        self
    }

    pub fn identity(&self) -> Identity {
        self.metadata.identity("v1", "Secret")
    }

    /// The generated keys that it holds.
    pub fn ring(&self) -> Option<&Ring> {
        match &self.origin {
            Origin::Generate { ring, .. } => Some(ring),
            _ => None,
        }
    }

    pub fn is_sealed(&self) -> bool {
        matches!(self.origin, Origin::Seal { .. } | Origin::Generate { .. } | Origin::Build(_))
    }

    /// The name of the hub Secret that it is a copy of.
    pub fn copied_from(&self) -> Option<&str> {
        match &self.origin {
            Origin::Copy { from, .. } => Some(from),
            _ => None,
        }
    }

    /// The name of each secret source in the package that it uses, and the field that names it.
    pub fn secret_sources(&self) -> Vec<(&str, FieldPath)> {
        match &self.origin {
            Origin::Seal { from, .. } => vec![(from, self.field.key("seal"))],
            Origin::Build(recipe) => {
                recipe.inputs.iter().map(|input| (&*input.secret, input.field.clone())).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Its keys. `None` if the run cannot know them.
    pub fn keys(&self, cluster: &Cluster, package: &Package<'_>) -> Option<Vec<String>> {
        let mut keys: Vec<String> = match &self.origin {
            Origin::Copy { keys, .. } | Origin::Env(keys) => {
                keys.iter().map(|(key, _)| key.clone()).collect()
            }
            Origin::Seal { from, .. } => {
                let source = cluster.find_secret_source(from, package)?;
                sops::entries(&source).map(|(_, key, _)| key.to_owned()).collect()
            }
            Origin::Build(recipe) => recipe.keys.clone(),
            Origin::Public => Vec::new(),
            Origin::Generate { .. } | Origin::Existing => return None,
        };
        keys.extend(self.public_fields.iter().map(|field| field.key.to_string()));
        Some(keys)
    }

    /// A key that has to be added to the secret source's own.
    pub fn added_key(&self) -> Option<&str> {
        self.public_fields.iter().find(|field| !field.is_default).map(|field| &*field.key)
    }

    pub fn without_values(&self) -> core::Secret {
        core::Secret {
            metadata: self.metadata.clone(),
            secret_type: self.secret_type.clone(),
            data: StringMap::new(),
            string_data: StringMap::new(),
        }
    }

    /// For a Secret that has only public fields.
    pub fn with_public_values(&self) -> core::Secret {
        let values =
            self.public_fields.iter().map(|field| (field.key.to_string(), field.value.clone()));
        core::Secret { string_data: values.collect(), ..self.without_values() }
    }

    /// The public fields to write next to the secret source's `keys`. A field that the secret source
    /// also has is an error, unless it is a default or `agrees` with the value there.
    pub fn public_fields(
        &self,
        keys: &[&str],
        agrees: impl Fn(&PublicField) -> bool,
    ) -> Result<Vec<&PublicField>, Diagnostic> {
        let (replaced, kept): (Vec<&PublicField>, _) =
            self.public_fields.iter().partition(|field| keys.contains(&&*field.key));
        match replaced.iter().find(|field| !field.is_default && !agrees(field)) {
            None => Ok(kept),
            Some(field) => {
                let cause = format!(
                    "the secret source and the config set the key `{}` differently",
                    field.key
                );
                Err(Diagnostic::new(Code::INVALID_SECRET, cause, "remove it from one of them")
                    .at(&self.field))
            }
        }
    }
}

pub fn is_post_quantum(recipient: &str) -> bool {
    recipient.starts_with("age1pq1")
}

#[expect(deprecated, reason = "X25519 is what most hubs have")]
pub fn parse_recipient(text: &str) -> Option<Box<dyn age::Recipient>> {
    match text.parse::<age::x25519::Recipient>() {
        Ok(recipient) => Some(Box::new(recipient)),
        Err(_) => Some(Box::new(text.parse::<age::pq::Recipient>().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_whole_set_of_required_keys_is_enough() {
        let required = RequiredKeys(&[&["username", "password"], &["*.agekey"]]);
        assert!(required.are_in(&["password", "username"]) && required.are_in(&["a.agekey"]));
        assert!(!required.are_in(&["username", "agekey"]));
    }

    #[test]
    fn only_a_default_gives_way_to_the_secret_source() {
        let secret = Secret::new(ObjectMeta::default(), Origin::Public, "field")
            .with_public("username", "edge", true)
            .with_public("url", "https://example.com", false);
        assert_eq!(secret.public_fields(&["username"], |_| false).ok().unwrap()[0].key, "url");
        assert!(secret.public_fields(&["url"], |_| false).is_err());
        assert!(secret.public_fields(&["url"], |_| true).is_ok());
    }
}
