//! Where the values of a Secret come from.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::checked::{DataKey, Name, SecretSourceName};

#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct SecretSource {
    /// A Secret on the hub, which the hub copies. Its values have one line each, or are encoded.
    pub copy: Option<Name>,
    /// A Secret in the package, whose ciphertext is copied.
    pub seal: Option<SecretSourceName>,
    /// With `copy`, and for an Argo CD repository with `seal` too: the keys to take, as a list or as a map from new key to old.
    pub keys: Option<Keys>,
    /// With `copy`: `base64` if the hub Secret's values are base64 text, which can hold any bytes.
    pub encoding: Option<Encoding>,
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
