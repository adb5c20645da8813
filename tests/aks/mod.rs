//! The `aks` section.

mod configuration;

#[test]
fn cases() {
    crate::support::cases::run("aks");
}
