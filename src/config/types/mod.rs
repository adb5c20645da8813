//! The fields outside the sections. Their doc comments become the schema and the reference.

mod allow;
mod cluster;
mod free_form;
mod patch;
mod secret_source;
mod settings;
mod source;

pub use allow::Allow;
pub use cluster::{
    ClusterKind, ClusterList, ClusterSpec, Discover, Key, KeyMode, NameFrom, Options, Platform,
    State, VarsSource,
};
pub use free_form::{Tree, VALUES_TYPE, Values};
pub use patch::Patch;
pub use secret_source::{Keys, SecretSource};
pub use settings::{PatchSettings, SecretEntry, Settings, SourceKind, SourceRef};
pub(crate) use source::with_source_fields;
pub use source::{Provider, Proxy, SourceFields, Verify, VerifyMode};
