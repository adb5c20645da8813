//! What has to happen for one cluster, in order. It does not say how a step is delivered.

mod allowance;
pub mod applied;
mod assembly;
pub mod budget;
mod chart;
mod cluster;
mod contribution;
mod copied_object;
mod embedded;
mod fleet;
mod flux_install;
mod folders;
pub mod graph;
mod history;
mod inventory;
mod item;
pub mod key;
mod order;
mod output_patch;
mod prerequisite;
mod remains;
mod secret;
mod step;
pub mod substitution;
mod substitution_rule;
mod sync;
pub mod values;
mod variables;

pub use self::allowance::{Allowance, Allowances};
pub use self::assembly::Plan;
pub use self::chart::{Chart, ReleaseOptions};
pub use self::cluster::{Cluster, Hub, State};
pub use self::contribution::{Contribution, NamespaceLabels};
pub use self::copied_object::CopiedObject;
pub use self::embedded::EmbeddedSecrets;
pub use self::fleet::{Declarations, Fleet, InputNames, OtherConfigs, PlannedCluster};
pub use self::flux_install::{FluxInstall, FluxInstaller};
pub use self::folders::{Decryptor, SyncedFolder};
pub use self::history::{History, Record};
pub use self::inventory::{FluxRelease, Generated, Holder, Inventory};
pub use self::item::{Content, Destination, Pending, PendingItem};
pub use self::output_patch::{OutputPatch, OutputPatches};
pub use self::prerequisite::{Prerequisite, RootFolder};
pub use self::remains::Remains;
pub use self::secret::{
    Built, Input, KeyEntries, Origin, Plaintext, PublicField, Recipe, RequiredKeys, Secret,
    is_post_quantum, parse_recipient,
};
pub use self::step::{Artifact, Capability, Folder, Operator, Payload, Readiness, Step, Target};
pub use self::substitution_rule::{check_patch, check_substitution};
pub use self::sync::{Repository, Sync, SyncChange, Update};
pub use self::variables::{
    CLUSTER_VARIABLE, Variable, Variables, is_variable_name, next_reference,
};
