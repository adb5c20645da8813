//! The KRM function protocol: items, the package that they form, results and the ResourceList.

pub mod annotation;
mod changes;
mod finding;
mod item;
mod package;
pub mod path;
mod resource_list;

pub use changes::{Changes, Fate, NewItem, Urgency};
pub use finding::{Finding, Severity, did_you_mean, has_error, nearest, shortened};
pub use item::{Header, Identity, Item};
pub use package::{Format, Found, Host, Package};
pub use resource_list::ResourceList;
