//! The user's own programs, which already know every kind of login.

mod editor;
mod flux;
mod git;
mod helm;
mod key_command;
mod kubectl;
pub mod kustomize;
mod program;
mod sops;

pub use self::editor::Editor;
pub use self::flux::{BuildOptions, Flux};
pub use self::git::Git;
pub use self::helm::Helm;
pub use self::key_command::ask_key_command;
pub use self::kubectl::{Kubectl, Server};
pub use self::program::Prompt;
pub use self::sops::Sops;
