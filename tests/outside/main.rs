//! Tests on real packages and upstream schemas, from the folder that OUTSIDE_DATA names.

#[path = "../support/mod.rs"]
mod support;

mod fleets;
mod pass_through;
mod porch;
mod sections;

/// A file or folder of the outside data.
fn data(path: &str) -> std::path::PathBuf {
    let folder = std::env::var_os("OUTSIDE_DATA").expect("run scripts/test-outside DIR");
    std::path::Path::new(&folder).join(path)
}
