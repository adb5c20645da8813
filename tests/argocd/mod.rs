//! The `argocd` section.

mod application;
mod secrets;

mod with_tools {
    mod renamed_keys;
    mod servers;
}

#[test]
fn cases() {
    crate::support::cases::run("argocd");
}
