//! Secrets as sections ask for them: a name, and where the values come from.

use secrecy::{ExposeSecret, SecretSlice};

use super::k8s;
use crate::krm::Finding;
use crate::yaml::{Node, map};

/// A secret value. It cannot be printed or serialized, and is wiped when dropped.
pub struct Plaintext(SecretSlice<u8>);

impl Plaintext {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Plaintext(bytes.into().into())
    }

    pub fn expose(&self) -> &[u8] {
        self.0.expose_secret()
    }
}

/// Sets of keys, one of which a Secret must hold in full. No set means that any keys will do.
#[derive(Clone, Copy, Default)]
pub struct Needs(pub &'static [&'static [&'static str]]);

impl Needs {
    /// What an API server asks of a Secret of this type.
    pub fn of_type(kind: &str) -> Needs {
        Needs(match kind {
            "kubernetes.io/dockerconfigjson" => &[&[".dockerconfigjson"]],
            "kubernetes.io/dockercfg" => &[&[".dockercfg"]],
            "kubernetes.io/basic-auth" => &[&["username"], &["password"]],
            "kubernetes.io/tls" => &[&["tls.crt", "tls.key"]],
            "kubernetes.io/ssh-auth" => &[&["ssh-privatekey"]],
            _ => &[],
        })
    }

    /// A needed key that starts with `*` stands for any key with that ending.
    pub fn are_met_by(self, keys: &[&str]) -> bool {
        let is_there = |needed: &&str| match needed.strip_prefix('*') {
            Some(ending) => keys.iter().any(|key| key.ends_with(ending)),
            None => keys.contains(needed),
        };
        self.0.is_empty() || self.0.iter().any(|set| set.iter().all(is_there))
    }
}

impl std::fmt::Display for Needs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sets: Vec<String> =
            self.0.iter().map(|set| format!("`{}`", set.join("` and `"))).collect();
        f.write_str(&sets.join(", or "))
    }
}

/// How the entries of a generated key's Secret are named: `age.agekey`, `age2.agekey`, ...
#[derive(Clone, Copy)]
pub struct KeyEntries {
    pub stem: &'static str,
    pub ending: &'static str,
}

impl KeyEntries {
    /// Flux loads only entries with this ending.
    pub const FLUX: KeyEntries = KeyEntries { stem: "age", ending: ".agekey" };

    pub fn name(self, generation: u32) -> String {
        match generation {
            1 => format!("{}{}", self.stem, self.ending),
            _ => format!("{}{generation}{}", self.stem, self.ending),
        }
    }
}

/// A Secret among the items that another is built from.
pub struct Input {
    pub secret: String,
    pub field: String,
    /// For each value that is needed, the keys that may hold it.
    pub values: &'static [&'static [&'static str]],
}

pub struct Built {
    pub value: Plaintext,
    /// The value of the recipe's `derived_annotation`.
    pub annotation: String,
}

type Build = dyn Fn(&[&Plaintext]) -> Result<Built, Vec<Finding>> + Send + Sync;

/// How to build the one value of a Secret from the values of others.
pub struct Recipe {
    pub key: String,
    pub inputs: Vec<Input>,
    /// All else that the value depends on.
    pub settings: String,
    /// An annotation that follows from the value.
    pub derived_annotation: Option<&'static str>,
    pub build: Box<Build>,
}

pub enum Origin {
    /// The hub copies its own Secret. `keys` pairs each new key with the old one.
    Copy {
        from: String,
        keys: Vec<(String, String)>,
    },
    /// The ciphertext of a Secret among the items.
    Seal {
        from: String,
        needs: Needs,
        keeps_type: bool,
    },
    /// The cluster's age keys, one a generation.
    Generate(KeyEntries),
    Build(Recipe),
    /// Nothing but clear fields.
    Public,
}

/// A value that is no secret, such as a URL, beside the ones that are.
pub struct ClearField {
    pub key: &'static str,
    pub value: String,
    /// Whether it gives way to a value of this key in the source.
    pub is_default: bool,
}

pub struct Secret {
    pub name: String,
    pub namespace: String,
    pub origin: Origin,
    /// The config field that names the origin.
    pub field: String,
    pub kind: Option<String>,
    pub clear: Vec<ClearField>,
    /// Labels, annotations and owner references.
    pub metadata: Node,
}

impl Secret {
    pub fn new(name: &str, namespace: &str, origin: Origin, field: &str) -> Secret {
        Secret {
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            origin,
            field: field.to_owned(),
            kind: None,
            clear: Vec::new(),
            metadata: Node::Null,
        }
    }

    pub fn annotated(mut self, (key, value): (&'static str, &str)) -> Secret {
        self.metadata.entry("annotations").set(key, value);
        self
    }

    pub fn with_clear(mut self, key: &'static str, value: &str, is_default: bool) -> Secret {
        self.clear.push(ClearField { key, value: value.to_owned(), is_default });
        self
    }

    pub fn is_sealed(&self) -> bool {
        !matches!(self.origin, Origin::Copy { .. } | Origin::Public)
    }

    /// The object without its values.
    pub fn shell(&self) -> Node {
        let mut metadata = k8s::meta(&self.name, &self.namespace);
        if self.metadata.is_map() {
            metadata.merge(&self.metadata);
        }
        map! {"apiVersion" => "v1", "kind" => "Secret", "metadata" => metadata, "type" => self.kind.clone()}
    }

    /// The clear fields that hold beside the source's `keys`, or the clash with one of them.
    pub fn clear_beside(&self, keys: &[&str]) -> Result<Vec<&ClearField>, Finding> {
        match self.clear.iter().find(|clear| !clear.is_default && keys.contains(&clear.key)) {
            None => Ok(self.clear.iter().filter(|clear| !keys.contains(&clear.key)).collect()),
            Some(clear) => Err(Finding::error(
                &self.field,
                format!("both the source and the config give the key `{}`", clear.key),
                "take it out of one of them",
            )),
        }
    }
}
