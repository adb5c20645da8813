//! Runs a program to its end and keeps what it printed.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

#[must_use = "a command does nothing until it is run"]
pub struct Cmd {
    command: Command,
    stdin: Vec<u8>,
}

#[derive(Debug)]
pub struct Output {
    /// `None` if a signal ended the program.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    command_line: String,
}

impl Cmd {
    /// A program in the caller's own environment, as cargo needs. For the rest, see `tools::tool`.
    pub fn ambient(program: impl AsRef<OsStr>) -> Self {
        Self { command: Command::new(program), stdin: Vec::new() }
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.command.env_remove(name);
        self
    }

    pub fn env_clear(mut self) -> Self {
        self.command.env_clear();
        self
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    pub fn stdin(mut self, input: impl AsRef<[u8]>) -> Self {
        self.stdin = input.as_ref().to_vec();
        self
    }

    /// For a test that spawns the process itself. Drops `stdin`.
    pub fn into_command(self) -> Command {
        self.command
    }

    #[track_caller]
    pub fn run(mut self) -> Output {
        let command_line = self.command_line();
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start `{command_line}`: {error}"));
        let mut pipe = child.stdin.take().unwrap();
        // From a thread, or a full stdout would block both sides. A program may stop reading early.
        let writer = thread::spawn(move || drop(pipe.write_all(&self.stdin)));
        let output = child.wait_with_output().unwrap();
        writer.join().unwrap();
        Output {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            command_line,
        }
    }

    #[track_caller]
    pub fn succeeds(self) -> Output {
        let output = self.run();
        assert!(output.success(), "failed: {}", output.transcript());
        output
    }

    #[track_caller]
    pub fn fails(self) -> Output {
        let output = self.run();
        assert!(!output.success(), "should have failed: {}", output.transcript());
        output
    }

    /// Stdout, or an error that holds stderr.
    pub fn try_stdout(self) -> anyhow::Result<String> {
        let output = self.run();
        anyhow::ensure!(output.success(), "{}", output.stderr.trim_end());
        Ok(output.stdout)
    }

    fn command_line(&self) -> String {
        let words = [self.command.get_program()].into_iter().chain(self.command.get_args());
        words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
    }
}

impl Output {
    pub fn success(&self) -> bool {
        self.code == Some(0)
    }

    #[track_caller]
    pub fn assert_stderr_has(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "no {text:?} on stderr: {}", self.transcript());
        self
    }

    fn transcript(&self) -> String {
        let Self { code, stdout, stderr, command_line } = self;
        format!("`{command_line}`, exit code {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}
