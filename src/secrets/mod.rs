//! Gives every Secret its ciphertext: new, kept from the last run, or copied from a secret source.

mod built;
mod copy;
mod embed;
mod exposure;
mod inspect;
mod key;
mod key_order;
mod keyring;
mod open;
mod rotation;
mod seal;
mod sealer;
mod secret_sources;
mod sops;
pub mod sops_config;
mod stored_key;
mod unsealed;

pub use self::embed::{Embedding, SecretFile, embed};
pub use self::key::check_new_key;
pub use self::keyring::{Keyring, generate_key};
pub use self::open::{open, public_keys_in, redact};
pub use self::rotation::left_out_of_rotation;
pub use self::seal::{SealedItem, seal};
pub use self::sealer::Sealer;
pub use self::secret_sources::SecretSources;
pub use self::sops::recipients;
pub use self::unsealed::unsealed_secrets;
