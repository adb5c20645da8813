//! What has to happen for one cluster, in order. It does not say how a step is delivered.

mod cluster;
mod embedded;
mod folders;
pub mod graph;
mod item;
mod order;
mod output_patch;
mod planner;
mod secret;
mod step;
mod substitution;
mod variables;

pub use self::cluster::{Cluster, Hub, State};
pub use self::embedded::EmbeddedSecrets;
pub use self::folders::{Decryptor, SyncedFolder};
pub use self::item::{Content, Destination, Pending, PendingItem};
pub use self::output_patch::OutputPatch;
pub use self::planner::{Plan, Planner, RootFolder};
pub use self::secret::{
    Built, Input, KeyEntries, Origin, Plaintext, PublicField, Recipe, RequiredKeys, Secret,
    is_post_quantum, parse_recipient,
};
pub use self::step::{
    Artifact, Capability, Chart, Folder, Operator, Payload, Readiness, Step, Target,
};
pub use self::substitution::check_patch;
pub use self::variables::{CLUSTER_VARIABLE, Variable, Variables, next_reference};
