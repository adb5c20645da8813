//! The `packages` section.

mod root_sync;
mod staged;

mod with_tools {
    mod servers;
}

#[test]
fn cases() {
    crate::support::cases::run("packages");
}
