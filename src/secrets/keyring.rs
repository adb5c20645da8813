//! The private keys of whoever runs the function, for work that needs an old plaintext.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::value::Value;
use crate::plan::Plaintext;
use crate::yaml::Node;

type Identity = Arc<dyn age::Identity + Send + Sync>;
/// Returns the texts of key files, or the reason why there are none.
type Load = fn() -> Result<Vec<Plaintext>, String>;
/// Returns a key file that may have the private key of this recipient.
type Ask = fn(&str) -> Result<Option<Plaintext>, String>;

#[derive(Clone)]
struct Key {
    identity: Identity,
    public: String,
    text: Arc<Plaintext>,
}

pub struct Keyring {
    load: Load,
    loaded: OnceLock<Result<Vec<Key>, String>>,
    ask: Ask,
    /// By recipient, so that no question is asked twice.
    answers: Mutex<HashMap<String, Result<Vec<Key>, String>>>,
    /// Keys that other keys have decrypted.
    derived: Vec<Key>,
    /// Secrets that this command has sealed, and so can read with no key.
    sealed_here: Vec<(Node, Vec<Value>)>,
}

impl Keyring {
    /// `load` is called only if a key is needed, and most runs need none.
    pub fn new(load: Load) -> Keyring {
        Keyring {
            load,
            loaded: OnceLock::new(),
            ask: |_| Ok(None),
            answers: Mutex::default(),
            derived: Vec::new(),
            sealed_here: Vec::new(),
        }
    }

    /// `ask` is called only for a file that no loaded key decrypts.
    pub fn or_ask(self, ask: Ask) -> Keyring {
        Keyring { ask, ..self }
    }

    /// Adds key files that other keys have decrypted.
    pub fn add(&mut self, files: &[Plaintext]) {
        self.derived.extend(files.iter().flat_map(keys));
    }

    pub(super) fn remember(&mut self, sealed: &Node, values: Vec<Value>) {
        self.sealed_here.push((sealed.clone(), values));
    }

    pub(super) fn recall(&self, sealed: &Node) -> Option<&[Value]> {
        let known = self
            .sealed_here
            .iter()
            .find(|(known, _)| known["sops"]["mac"].text() == sealed["sops"]["mac"].text());
        known.map(|(_, values)| &values[..])
    }

    /// The private keys for a file with these age recipients, or the reason why there are none.
    pub(super) fn identities_for(&self, recipients: &[&str]) -> Result<Vec<Identity>, String> {
        Ok(self.keys_for(recipients)?.into_iter().map(|key| key.identity).collect())
    }

    /// Those of the loaded keys that belong to these recipients, as text.
    pub fn private_keys_for(&self, recipients: &[&str]) -> Vec<Arc<Plaintext>> {
        let loaded = self.loaded().iter().flatten().chain(&self.derived);
        let fitting = loaded.filter(|key| recipients.contains(&key.public.as_str()));
        fitting.map(|key| Arc::clone(&key.text)).collect()
    }

    fn loaded(&self) -> &Result<Vec<Key>, String> {
        self.loaded.get_or_init(|| Ok((self.load)()?.iter().flat_map(keys).collect()))
    }

    fn keys_for(&self, recipients: &[&str]) -> Result<Vec<Key>, String> {
        let fits = |key: &Key| recipients.contains(&key.public.as_str());
        if self.derived.iter().any(fits) {
            return Ok(self.derived.clone());
        }
        if self.loaded().iter().flatten().any(fits) {
            return self.loaded().clone();
        }
        let mut answers = self.answers.lock().unwrap_or_else(PoisonError::into_inner);
        let mut result = self.loaded().clone();
        for recipient in recipients {
            let ask = || Ok((self.ask)(recipient)?.iter().flat_map(keys).collect());
            match answers.entry((*recipient).to_owned()).or_insert_with(ask) {
                Ok(keys) if keys.iter().any(fits) => return Ok(keys.clone()),
                Ok(_) => {}
                Err(reason) => result = Err(reason.clone()),
            }
        }
        result
    }
}

/// Each key of a key file.
fn keys(file: &Plaintext) -> impl Iterator<Item = Key> {
    let parse_word = |word: &str| {
        let (identity, public): (Identity, String) = match word.parse::<age::x25519::Identity>() {
            Ok(identity) => (Arc::new(identity.clone()), identity.to_public().to_string()),
            Err(_) => {
                let identity = word.parse::<age::pq::Identity>().ok()?;
                let public = identity.to_public().to_string();
                (Arc::new(identity), public)
            }
        };
        Some(Key { identity, public, text: Arc::new(Plaintext::new(word)) })
    };
    str::from_utf8(file.expose()).unwrap_or_default().split_whitespace().filter_map(parse_word)
}

pub fn public_keys(file: &Plaintext) -> Vec<String> {
    keys(file).map(|key| key.public).collect()
}
