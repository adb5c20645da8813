//! What sections speak in: steps, secrets, checked text, and Flux and Kubernetes objects.

pub mod checked;
pub mod flux;
pub mod graph;
pub mod k8s;
mod output;
mod plan;
mod rules;
mod secret;
mod step;
mod urls;

pub use output::{Body, KEY_FIELD, KEY_ID, Output, Part};
pub use plan::{Layout, Opener, Plan, SyncedFolder};
pub use rules::parse_recipient;
pub use secret::{Built, Input, KeyEntries, Needs, Origin, Plaintext, Recipe, Secret};
pub use step::{Content, Manifest, Step, Target};
