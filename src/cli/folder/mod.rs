//! A folder on disk as a host: what kpt does around a function, for teams without kpt.

mod checkout;
mod configs;
mod disk;
mod edits;
mod git_index;
mod ignore;
mod items;
mod location;
mod lock;
mod recognise;
mod scan;
mod walk;
mod workspace;
mod write;

pub use self::checkout::Checkout;
pub use self::configs::{documents_of, invalid_yaml};
pub use self::disk::PackageDisk;
pub use self::edits::{Edit, edits};
pub use self::location::Locator;
pub use self::lock::Lock;
pub use self::scan::Folder;
pub use self::workspace::Workspace;
pub use self::write::{Writer, check_targets, replace_file};
