//! Every generated path, name, id and annotation. They are stored in users' repositories, so
//! changing one needs a migration.

pub mod annotation;
mod delivery;
mod id;
mod names;
mod paths;
mod readers;
mod scheme;

pub use self::delivery::{DeliveryFacts, DeliveryKind};
pub use self::id::{ItemId, Part, Role};
pub use self::names::{
    APPLY_RECORD, DECRYPTION_SECRET, FLEET_SOURCE, HUB_SECRET_STEP, KEY_UPDATE_STEP,
    KUBECONFIG_STEP, KubeconfigLocation, ProfileKind, RELEASE_LABEL, REVISION_LABEL,
    aks_source_secret, key_check_step, osm, root_sync_secret, secrets_step,
};
pub use self::names::{HANDOVER_NAMESPACE, VARIABLES_STEP};
pub use self::paths::{
    HUB, KEYS, LISTING, RESOURCE_COMMENT, SEALED_VERSIONS, SHARED_RULES, STEPS, SUBPACKAGE_COMMENT,
    cluster_of_file, is_hub_file, is_key_file, is_profile_file, is_reserved_folder,
    may_be_hub_file_of, package_of_file, traces_of, user_profiles_folder,
};
pub use self::readers::{readers_file, readers_id};
pub use self::scheme::ChosenNames;
pub use self::scheme::{Layout, Scheme};
