//! Reads and writes folders: what kpt does around a function, for teams without kpt.

pub mod age_keys;
mod checkout;
mod configs;
mod conflict;
mod disk;
mod edit;
mod git_index;
mod ignore;
mod items;
pub mod kustomization;
mod location;
mod lock;
mod packages;
mod plugins;
mod recognise;
mod scan;
pub mod text;
mod walk;
mod write;

pub use self::checkout::{Checkout, has_same_name};
pub use self::configs::{documents_of, invalid_yaml};
pub use self::disk::PackageDisk;
pub use self::edit::{Edit, edits};
pub use self::ignore::Ignore;
pub use self::items::Progress;
pub use self::location::Locator;
pub use self::lock::Lock;
pub use self::packages::{Workspace, path_between};
pub use self::plugins::{Plugin, PluginEntry};
pub use self::scan::Folder;
pub use self::write::{Writer, check_targets, replace_file};
