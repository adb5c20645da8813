//! One module for each command. It takes options, does the work and returns a report. It neither
//! parses arguments nor prints.

pub mod apply;
mod build;
pub mod check;
mod context;
pub mod diff;
mod evaluate;
pub mod explain;
pub mod function;
pub mod init;
mod kustomize;
mod live;
mod load;
mod package_rules;
pub mod rekey;
pub mod render;
mod rendered;
pub mod schema;
pub mod seal;
pub mod secret;
mod selection;
mod setting;
pub mod status;

pub use self::context::Context;
pub use self::selection::Selection;
pub use self::setting::Setting;
