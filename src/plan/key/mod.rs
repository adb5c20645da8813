//! The keys of one cluster, as far as they can be known without a private key.

mod entries;
mod examples;
mod guard;
mod plaintext;
mod readers;
mod ring;
mod stored;
mod withdrawals;

pub use self::entries::KeyEntries;
pub use self::examples::{are_examples, is_example, is_sealed_to_examples};
pub use self::guard::Guard;
pub use self::plaintext::{Plaintext, generate_key};
pub use self::readers::Readers;
pub use self::ring::Ring;
pub use self::stored::StoredKey;
pub use self::withdrawals::Withdrawals;
