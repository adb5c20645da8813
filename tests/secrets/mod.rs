//! Secrets: how they are sealed and delivered, and that none stays in clear.

mod delivered;
mod leaks;
mod sealing;
mod unsealed;
mod values;

mod with_tools {
    mod commands;
    mod limits;
    mod sops_forms;
}

#[test]
fn cases() {
    crate::support::cases::run("secrets");
}
