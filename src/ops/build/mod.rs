//! Has `flux build` say what the clusters and the hub would apply, for `check`, `diff` and `apply`.
//!
//! A build has two stages, so that clusters which differ only in their variables share the first:
//! `kustomize` builds each distinct folder and setting once, and `substitute` fills in the variables
//! of many objects in one run. `walk` follows the user's own Kustomizations from build to build.

mod builder;
mod failure;
mod kustomize;
mod prepare;
mod sandbox;
mod site;
mod substitute;
mod variables;
mod walk;

pub use self::builder::{Builder, Strictness};
pub use self::prepare::Selection;
pub use self::site::Site;
pub use self::walk::walk;
