//! Secret values in memory, and new age keys.

use secrecy::{ExposeSecret, SecretSlice};

/// A secret value. It cannot be printed or serialized, and is wiped when dropped.
#[derive(Clone)]
pub struct Plaintext(SecretSlice<u8>);

impl Plaintext {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Plaintext(bytes.into().into())
    }

    pub fn expose(&self) -> &[u8] {
        self.0.expose_secret()
    }
}

/// A new private key, and its public key.
pub fn generate_key() -> (Plaintext, String) {
    #[expect(deprecated, reason = "older Flux and sops cannot read a post-quantum key")]
    let identity = age::x25519::Identity::generate();
    (Plaintext::new(identity.to_string().expose_secret()), identity.to_public().to_string())
}
