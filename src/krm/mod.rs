//! The KRM function protocol: the ResourceList, its items and its results.

pub mod annotation;
mod changes;
mod conflict;
mod format;
mod host;
mod identity;
mod item;
mod object;
pub mod path;
mod resource_list;

pub use changes::{Change, Changes};
pub use conflict::conflict_in;
pub use format::Format;
pub use host::Host;
pub use identity::Identity;
pub use item::{Header, Item, Summary};
pub use object::ObjectExt;
pub use resource_list::{Envelope, InputError};
