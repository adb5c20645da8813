//! Where the values of a Secret come from.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{DataKey, EnvironmentVariable, Name, Pattern, SecretSourceName};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SecretSource {
    /// A Secret on the hub, which the hub copies. Its values have one line each, or are encoded.
    pub copy: Option<Name>,
    /// A Secret in the package, whose ciphertext is copied.
    pub seal: Option<SecretSourceName>,
    /// For `apply`: by key, the environment variable that has its value.
    pub env: Option<IndexMap<DataKey, EnvironmentVariable>>,
    /// A Secret that something else puts on the cluster.
    pub existing: Option<Name>,
    /// More keys, whose values are not secret.
    pub values: Option<IndexMap<DataKey, Pattern>>,
    /// With `copy`, and for an Argo CD repository with `seal` too: the keys to take, as a list or as a map from new key to old.
    pub keys: Option<Keys>,
    /// With `copy`: `base64` if the hub Secret's values are base64 text, which can hold any bytes.
    pub encoding: Option<Encoding>,
}

impl SecretSource {
    /// The Secret's name, where any name would do.
    pub fn name_or(&self, default: &str) -> String {
        self.existing.as_deref().unwrap_or(default).to_owned()
    }

    /// The keys that the config itself names.
    pub fn named_keys(&self) -> Vec<String> {
        let mut keys = Vec::from_iter(self.keys.iter().flat_map(Keys::pairs).map(|(new, _)| new));
        keys.extend(self.env.iter().flat_map(IndexMap::keys).map(ToString::to_string));
        keys.extend(self.values.iter().flat_map(IndexMap::keys).map(ToString::to_string));
        keys
    }
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Encoding {
    Base64,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(untagged)]
pub enum Keys {
    List(Vec<DataKey>),
    Map(IndexMap<DataKey, DataKey>),
}

impl Keys {
    /// Each new key with the old one, sorted.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let pair = |(new, old): (&DataKey, &DataKey)| (new.to_string(), old.to_string());
        let mut pairs: Vec<_> = match self {
            Keys::List(keys) => keys.iter().zip(keys).map(pair).collect(),
            Keys::Map(keys) => keys.iter().map(pair).collect(),
        };
        pairs.sort();
        pairs.dedup();
        pairs
    }
}
