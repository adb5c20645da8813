//! The commands other than `render`.

pub mod diff;
mod explain;
mod output;
mod seal;
mod verdict;

mod with_tools {
    mod apply;
    mod apply_like_a_hub;
    mod deletions;
    mod diff;
    mod guards;
    mod hub;
    mod init;
    mod status;
}
