//! `init`, `diff` and the everyday output. `apply` and `status` are in `clusters`.

mod deletions;
mod diff;
mod direct;
mod output;

mod with_tools {
    mod diff;
    mod init;
}
