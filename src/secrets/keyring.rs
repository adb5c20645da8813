//! The private keys of whoever runs the function, for work that needs an old plaintext.

use std::sync::OnceLock;

use secrecy::ExposeSecret;

use crate::plan::Plaintext;

type Identity = Box<dyn age::Identity + Send + Sync>;
/// Returns the texts of key files, or the reason why there are none.
type Load = fn() -> Result<Vec<Plaintext>, String>;

pub struct Keyring {
    load: Load,
    identities: OnceLock<Result<Vec<Identity>, String>>,
}

impl Keyring {
    /// `load` is called only if a key is needed, and most runs need none.
    pub fn new(load: Load) -> Keyring {
        Keyring { load, identities: OnceLock::new() }
    }

    pub(super) fn identities(&self) -> Result<&[Identity], String> {
        let read =
            || Ok((self.load)()?.iter().flat_map(keys).map(|(identity, _)| identity).collect());
        self.identities.get_or_init(read).as_deref().map_err(String::clone)
    }
}

/// A new private key, and its public key.
pub fn generate_key() -> (Plaintext, String) {
    #[expect(deprecated, reason = "older Flux and sops cannot read a post-quantum key")]
    let identity = age::x25519::Identity::generate();
    (Plaintext::new(identity.to_string().expose_secret()), identity.to_public().to_string())
}

/// Each key of a key file, with its public key.
fn keys(file: &Plaintext) -> impl Iterator<Item = (Identity, String)> {
    let parse_word = |word: &str| -> Option<(Identity, String)> {
        if let Ok(identity) = word.parse::<age::x25519::Identity>() {
            let public = identity.to_public().to_string();
            return Some((Box::new(identity), public));
        }
        let identity = word.parse::<age::pq::Identity>().ok()?;
        let public = identity.to_public().to_string();
        Some((Box::new(identity), public))
    };
    str::from_utf8(file.expose()).unwrap_or_default().split_whitespace().filter_map(parse_word)
}

pub fn public_keys(file: &Plaintext) -> Vec<String> {
    keys(file).map(|(_, public)| public).collect()
}
