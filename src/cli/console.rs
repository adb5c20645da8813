//! The streams that a command reads and writes.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::age_keys;
use super::colour::Palette;
use super::discard::Discard;
use super::process;
use super::progress::Progress;
use crate::diagnostic::{Diagnostic, has_error};
use crate::secrets::Keyring;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Success = 0,
    Failure = 1,
    Usage = 2,
}

pub struct Console<'a> {
    pub stdin: &'a mut dyn Read,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
    /// Whether the command has the process to itself. If not, it leaves the terminal and the
    /// environment alone.
    pub owns_process: bool,
}

impl Console<'_> {
    pub fn is_interactive(&self) -> bool {
        self.owns_process && io::stdin().is_terminal()
    }

    pub fn progress(&self) -> Progress {
        Progress::start(self.owns_process && io::stderr().is_terminal())
    }

    pub fn keyring(&self) -> Keyring {
        Keyring::new(if self.owns_process { age_keys::from_variables } else { age_keys::none })
    }

    /// The function's keys, and those in the files of sops and `init`.
    pub fn users_keyring(&self) -> Keyring {
        Keyring::new(if self.owns_process { age_keys::of_user } else { age_keys::none })
    }

    /// The user's keys, and those of SOPS_AGE_KEY_CMD, for a command that may start a process.
    pub fn keyring_with_command(&self) -> Keyring {
        let keyring = self.users_keyring();
        if self.owns_process { keyring.or_ask(age_keys::from_command) } else { keyring }
    }

    pub fn key_folder(&self) -> Option<PathBuf> {
        self.owns_process.then(age_keys::init_folder)?
    }

    pub fn palette(&self) -> Palette {
        Palette(self.owns_process && io::stdout().is_terminal() && process::allows_colour())
    }

    pub fn discard(&self) -> Discard {
        Discard(self.owns_process)
    }

    pub fn print_line(&mut self, line: impl Display) -> Result<()> {
        self.print([format!("{line}\n")])
    }

    pub fn print(&mut self, pieces: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        let mut stdout = BufWriter::with_capacity(64 << 10, &mut *self.stdout);
        let written =
            pieces.into_iter().try_for_each(|piece| stdout.write_all(piece.as_ref().as_bytes()));
        written.and_then(|()| stdout.flush()).context("cannot write the output")
    }

    /// Writes lines to stderr. A failure is ignored, since there is nowhere to report it.
    pub fn eprint(&mut self, lines: impl IntoIterator<Item = impl Display>) {
        let palette =
            Palette(self.owns_process && io::stderr().is_terminal() && process::allows_colour());
        let text: String =
            lines.into_iter().map(|line| palette.label(&line.to_string()) + "\n").collect();
        _ = self.stderr.write_all(text.as_bytes());
    }

    /// Prints the errors and warnings, and returns the matching exit code.
    pub fn report(&mut self, diagnostics: &[Diagnostic]) -> Exit {
        self.eprint(diagnostics.iter().filter(|diagnostic| !diagnostic.is_note()));
        if has_error(diagnostics) { Exit::Failure } else { Exit::Success }
    }
}
