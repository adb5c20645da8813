//! The items of one run, with the indexes that keep a run linear in the size of the fleet.

mod applied_at;
mod build;
mod changes;
mod disk;
mod followed;
mod follower;
mod found_flux;
mod index;
mod inputs;
mod invocation;
mod kinds;
mod kptfile;
mod marks;
mod nested;
mod predecessor;
mod read_cache;
mod repository;
mod repository_index;
mod tables;

pub use self::build::Build;
pub use self::changes::{Changes, Difference, NewItem, Stored, WriteOrder};
pub use self::disk::{Disk, File};
pub use self::followed::{Followed, FollowedObject, Unfollowed};
pub use self::follower::{Files, Follower, parse_objects};
pub use self::found_flux::{FluxForm, FoundFlux, FoundRoot};
pub use self::index::{Found, Package, PackageSource};
pub use self::invocation::{Invocation, NewKeys, Purpose};
pub use self::kinds::declares_infrastructure;
pub use self::kptfile::{BLUEPRINT_NAME, CONTEXT_KEYS, FUNCTION_NAME, Function, PACKAGE_CONTEXT};
pub use self::marks::{
    CONFIG_API_VERSION, CONFIG_KIND, GroupKind, Item, STAGED_FOR, fingerprint, is_config,
    is_listing, public_keys,
};
pub use self::predecessor::Retirement;
