//! YAML and JSON: a small tree, a reader that keeps byte offsets, and a YAML 1.1-safe writer.

mod emit;
mod node;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
pub mod oracle;
mod read;
mod scalar;
mod split;
#[cfg(test)]
mod tests;

pub use emit::{to_json, to_yaml, write_entry};
pub use node::Node;
pub(crate) use node::map;
pub use read::{has_local_tag, parse};
pub use split::{Entry, ListStyle, documents, split};
