//! Gives every Secret its ciphertext: new, kept from the last run, or copied from a secret source.

mod built;
mod copy;
mod draft;
mod embed;
mod inspect;
mod key;
mod key_order;
mod keyring;
mod locked;
mod open;
mod public_fields;
mod readers_record;
mod ring;
mod rotation;
mod script;
mod seal;
mod sealer;
mod secret_sources;
mod sops;
pub mod sops_config;
mod stored_key;
mod value;
pub mod version;

pub use self::draft::{Audience, Draft};
pub use self::embed::{Embedding, SecretFile, embed};
pub use self::key::check_new_key;
pub use self::keyring::Keyring;
pub use self::open::{as_stored, decrypt, private_keys_in, public_keys_in, redact};
pub use self::rotation::finish_rotation;
pub use self::script::Script;
pub use self::seal::{SealedCluster, SealedItem, seal};
pub use self::sealer::Sealer;
pub use self::secret_sources::SecretSources;
pub use self::sops::recipients;
