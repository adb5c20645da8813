//! `secret set`, `secret edit` and `secret seal`. A value in clear is never written into the checkout.

mod edit;
mod kubeconfig;
mod readers;
mod seal;
mod set;
mod source;
mod store;
mod survey;

pub use self::edit::{EditOptions, edit};
pub use self::kubeconfig::accept as accept_kubeconfig;
pub use self::seal::{SealOptions, SealedFile, seal};
pub use self::set::{SetOptions, set};
pub use self::source::file_for_new;
pub use self::store::Report;
