//! The cluster's keys and the hub's recipients.

mod generated;
mod generations;
mod ownership;
mod recipients;

mod with_tools {
    mod rekey;
    mod servers;
}

#[test]
fn cases() {
    crate::support::cases::run("keys");
}
