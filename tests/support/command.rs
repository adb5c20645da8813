//! Runs a program to its end and keeps what it printed.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{self, Command, Stdio};
use std::thread;

/// kpt and kustomize exit with 1 however a function fails, and print its exit code like this.
const PANIC_UNDER_A_HOST: [&str; 2] = ["Exit code: 70", "exit status 70"];

#[must_use = "a command does nothing until it is run"]
pub struct Cmd {
    command: Command,
    stdin: Vec<u8>,
    /// The arguments for `bootstrap_cluster::run`, if no process is needed.
    in_process: Option<Vec<OsString>>,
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
        Self { command: Command::new(program), stdin: Vec::new(), in_process: None }
    }

    /// Calls the product's library with `arguments` instead of starting this command, which must
    /// mean the same. Setting a variable or the working folder afterwards starts a process again.
    pub fn in_process(mut self, arguments: &[impl AsRef<OsStr>]) -> Self {
        self.in_process = Some(arguments.iter().map(OsString::from).collect());
        self
    }

    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        if let Some(arguments) = &mut self.in_process {
            arguments.push(arg.as_ref().into());
        }
        self.command.arg(arg);
        self
    }

    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        Self { in_process: None, ..self }
    }

    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.command.env_remove(name);
        Self { in_process: None, ..self }
    }

    pub fn env_clear(mut self) -> Self {
        self.command.env_clear();
        Self { in_process: None, ..self }
    }

    pub fn cwd(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        Self { in_process: None, ..self }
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
        let (code, stdout, stderr) = match self.in_process.take() {
            Some(arguments) => {
                let mut stdout = Vec::new();
                let mut stderr = Vec::new();
                let code = bootstrap_cluster::run(
                    arguments,
                    &mut &self.stdin[..],
                    &mut stdout,
                    &mut stderr,
                );
                (Some(code.into()), stdout, stderr)
            }
            None => {
                let output = self.run_process(&command_line);
                (output.status.code(), output.stdout, output.stderr)
            }
        };
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Output { code, stdout, stderr, command_line }
    }

    #[track_caller]
    fn run_process(mut self, command_line: &str) -> process::Output {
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
        output
    }

    #[track_caller]
    pub fn succeeds(self) -> Output {
        let output = self.run();
        assert!(output.success(), "failed: {}", output.transcript());
        output
    }

    /// Exit code 1, which is how a mistake ends. A panic, a signal or wrong usage does not count.
    #[track_caller]
    pub fn fails(self) -> Output {
        let output = self.exits_with(1);
        let has_panicked = PANIC_UNDER_A_HOST.iter().any(|words| output.stderr.contains(words));
        assert!(!has_panicked, "the function panicked: {}", output.transcript());
        output
    }

    /// `fails`, with `words` on stderr.
    #[track_caller]
    pub fn fails_with(self, words: &str) -> Output {
        let output = self.fails();
        output.assert_stderr_has(words);
        output
    }

    #[track_caller]
    pub fn exits_with(self, code: i32) -> Output {
        let output = self.run();
        assert!(output.code == Some(code), "should exit with {code}: {}", output.transcript());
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
