//! The deliveries `folders`, `inline` and `direct`.

mod direct;
mod inline;
mod listing;
mod switching;

mod with_tools {
    mod folders;
    mod inline;
}

#[test]
fn cases() {
    crate::support::cases::run("delivery");
}
