//! The private keys of whoever runs the function, for work that needs an old plaintext.

use std::sync::OnceLock;

use crate::model::Plaintext;

type Identity = Box<dyn age::Identity + Send + Sync>;
/// Gives the texts of key files, or why it cannot.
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
        let read = || Ok((self.load)()?.iter().flat_map(parse).collect());
        self.identities.get_or_init(read).as_deref().map_err(String::clone)
    }
}

fn parse(file: &Plaintext) -> Vec<Identity> {
    let parse_word = |word: &str| -> Option<Identity> {
        match word.parse::<age::x25519::Identity>() {
            Ok(identity) => Some(Box::new(identity)),
            Err(_) => Some(Box::new(word.parse::<age::pq::Identity>().ok()?)),
        }
    };
    let words = str::from_utf8(file.expose()).unwrap_or_default().split_whitespace();
    words.filter_map(parse_word).collect()
}
