//! Many clusters in one config.

mod discover;
mod groups;
mod listed;
mod variables;

mod slow {
    mod scale;
}

use crate::support::fleet::{Fleet, text};

/// The manual's first config, with `spec` added to it as lines of text.
fn config(spec: &str) -> String {
    text::with_generated_key() + spec
}

fn package(spec: &str) -> Fleet {
    Fleet::from_text(config(spec)).with_kptfile()
}

#[test]
fn cases() {
    crate::support::cases::run("fleets");
}
