//! Configs that point at what a repository has already: `from`, `varsFrom`, `discover.paths`, and
//! the secret sources that stay out of Git.

mod charts;
mod discover;
mod with_tools {
    mod flux;
    mod init;
    mod secrets;
    mod servers;
}

#[test]
fn cases() {
    crate::support::cases::run("adoption");
}
