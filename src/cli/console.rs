//! The streams that a command reads and writes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read, Write};

use anyhow::{Context as _, Result};

use super::colour::Palette;
use super::progress::ProgressLine;
use crate::diagnostic::{Diagnostic, has_error};
use crate::ops::Context;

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

    /// Its line of progress is cleared when it is dropped, which has to be before anything is printed.
    pub fn context(&self) -> Context {
        let line = ProgressLine::start(self.owns_process && io::stderr().is_terminal());
        Context {
            has_environment: self.owns_process,
            progress: Box::new(move |stage, total| line.advance(stage, total)),
            prompt: if self.owns_process {
                |text| _ = io::stderr().write_all(text)
            } else {
                |_| ()
            },
        }
    }

    pub fn palette(&self) -> Palette {
        if self.owns_process { Palette::for_stream(&io::stdout()) } else { Palette::default() }
    }

    pub fn print_line(&mut self, line: impl Display) -> Result<()> {
        self.print_lines([line])
    }

    pub fn print_lines(&mut self, lines: impl IntoIterator<Item = impl Display>) -> Result<()> {
        self.print(&lines.into_iter().map(|line| format!("{line}\n")).collect::<String>())
    }

    pub fn print(&mut self, text: &str) -> Result<()> {
        let written = self.stdout.write_all(text.as_bytes());
        written.and_then(|()| self.stdout.flush()).context("cannot write the output")
    }

    /// Writes lines to stderr. A failure is ignored, since there is nowhere to report it.
    pub fn eprint(&mut self, lines: impl IntoIterator<Item = impl Display>) {
        let palette =
            if self.owns_process { Palette::for_stream(&io::stderr()) } else { Palette::default() };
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
