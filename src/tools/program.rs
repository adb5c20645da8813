//! Finds a program, checks its version and runs it.

use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{mem, thread};

use anyhow::{Context, Result, bail};
use regex_lite::Regex;

/// With these, kustomize fetches no URL that a build has overlooked. No server has port 0.
pub const OFFLINE: [(&str, &str); 5] = [
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("HTTP_PROXY", "http://127.0.0.1:0"),
    ("HTTPS_PROXY", "http://127.0.0.1:0"),
    ("NO_PROXY", ""),
    ("no_proxy", ""),
];

/// A program that is silent for this long may be waiting for the user.
const PAUSE: Duration = Duration::from_millis(300);

/// Shows the user what another program asks of them.
pub type Prompt = fn(&[u8]);

#[derive(Clone)]
pub struct Program {
    name: &'static str,
    /// The major and the minor version. Both are 0 if they are not known.
    pub version: [u64; 2],
    /// They come before those of each call.
    arguments: Vec<OsString>,
}

impl Program {
    /// Nothing is run, so the program may be missing.
    pub fn named(name: &'static str) -> Program {
        Program { name, version: [0, 0], arguments: Vec::new() }
    }

    /// `minimum` is a major and a minor version.
    pub fn find(
        name: &'static str,
        version_arguments: &[&str],
        minimum: [u64; 2],
    ) -> Result<Program> {
        let program = Program::named(name);
        let printed = program.run(version_arguments)?;
        let numbers = Regex::new(r"(\d+)\.(\d+)\.\d+")?.captures(&printed);
        let version = numbers.map(|numbers| [1, 2].map(|at| numbers[at].parse().unwrap_or(0)));
        // A build from source may call itself 0.0.0.
        if let Some([major, minor]) =
            version.filter(|version| *version < minimum && *version != [0, 0])
        {
            bail!(
                "{name} {major}.{minor} is too old; install {}.{} or later",
                minimum[0],
                minimum[1]
            );
        }
        Ok(Program { version: version.unwrap_or_default(), ..program })
    }

    pub fn with_arguments(self, arguments: Vec<OsString>) -> Program {
        Program { arguments, ..self }
    }

    pub fn command(&self, arguments: &[impl AsRef<OsStr>]) -> Command {
        let mut command = Command::new(self.name);
        command.args(&self.arguments).args(arguments);
        command
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
        self.pipe(self.command(arguments), "")
    }

    /// Returns its stdout. Anything secret goes in `input`, and never in an argument.
    pub fn pipe(&self, mut command: Command, input: &str) -> Result<String> {
        let mut child = self.start(command.stdin(Stdio::piped()).stdout(Stdio::piped()))?;
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // If it exits early, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        self.check(output.status, &output.stderr)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs a command that may ask the user something. It gets the terminal's input, and `show` gets
    /// what it prints on stderr before it pauses. What it prints as it exits is only its error.
    pub fn attend(&self, mut command: Command, show: Prompt) -> Result<()> {
        let mut child = self.start(command.stdin(Stdio::inherit()).stdout(Stdio::null()))?;
        let mut stderr = child.stderr.take().context("the program has no stderr")?;
        let (sender, chunks) = mpsc::channel();
        thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stderr.read(&mut buffer) {
                _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut unshown = Vec::new();
        loop {
            match chunks.recv_timeout(PAUSE) {
                Ok(chunk) => unshown.extend(chunk),
                // A browser that it has started may keep the pipe open.
                Err(RecvTimeoutError::Timeout) if child.try_wait()?.is_none() => {
                    show(&mem::take(&mut unshown))
                }
                Err(_) => return self.check(child.wait()?, &unshown),
            }
        }
    }

    fn start(&self, command: &mut Command) -> Result<Child> {
        match command.stderr(Stdio::piped()).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("{} is not installed, or not on PATH; install it", self.name)
            }
            started => started.with_context(|| format!("cannot run {}", self.name)),
        }
    }

    fn check(&self, status: ExitStatus, stderr: &[u8]) -> Result<()> {
        match String::from_utf8_lossy(stderr).trim() {
            _ if status.success() => Ok(()),
            "" => bail!("{} failed ({status})", self.name),
            message => bail!("{}: {message}", self.name),
        }
    }
}
