//! YAML and JSON: a small tree, a reader that keeps byte offsets, and a YAML 1.1-safe writer.

mod edit;
mod emit;
mod entry;
mod node;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
pub mod oracle;
mod outline;
mod read;
mod scalar;
mod split;
#[cfg(test)]
mod tests;

pub use edit::{Comments, edit, edit_with_comments, entry_comments};
pub use emit::{to_json, to_yaml, write_entry};
pub use entry::{Entry, ListStyle};
pub use node::{Node, Text};
pub use outline::{Outline, outlines};
pub use read::{Position, ReadError, has_local_tag, parse};
pub use scalar::{boolean, is_exact_number, is_number};
pub use split::{documents, split};
