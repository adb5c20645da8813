//! What a command has from its process, besides its options.

use std::env;
use std::path::PathBuf;

use crate::secrets::Keyring;
use crate::tools::{self, Prompt};
use crate::workspace::{Progress, age_keys};

pub struct Context {
    /// Whether it may read variables and the home folder. Inside a test's process it may not.
    pub has_environment: bool,
    pub progress: Box<Progress<'static>>,
    pub prompt: Prompt,
}

impl Context {
    /// The keys in sops's variables, which are all that a host passes on.
    pub(super) fn function_keyring(&self) -> Keyring {
        Keyring::new(if self.has_environment { age_keys::from_variables } else { age_keys::none })
    }

    /// The function's keys, and those in the files of sops and `init`.
    pub(super) fn users_keyring(&self) -> Keyring {
        Keyring::new(if self.has_environment { age_keys::of_user } else { age_keys::none })
    }

    /// The user's keys, and those of SOPS_AGE_KEY_CMD, for a command that may start a process.
    pub(super) fn keyring_with_command(&self) -> Keyring {
        let keyring = self.users_keyring();
        if self.has_environment { keyring.or_ask(tools::ask_key_command) } else { keyring }
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        if self.has_environment { env::var(name).ok() } else { None }
    }

    pub(super) fn key_folder(&self) -> Option<PathBuf> {
        if self.has_environment { age_keys::init_folder() } else { None }
    }
}
