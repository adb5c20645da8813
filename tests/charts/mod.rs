//! The `charts` section, and Helm values.

mod releases;
mod values;

#[test]
fn cases() {
    crate::support::cases::run("charts");
}
