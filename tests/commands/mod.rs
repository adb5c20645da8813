//! The commands other than `render`.

mod deletions;
pub mod diff;
mod explain;
mod output;
mod seal;
mod verdict;

mod with_tools {
    mod apply;
    mod diff;
    mod guards;
    mod init;
    mod status;
}
