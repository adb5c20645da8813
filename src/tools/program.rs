//! Finds a program, checks its version and runs it.

use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};
use std::thread;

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
        let name = self.name;
        let mut child = match command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
        {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("{name} is not installed, or not on PATH; install it")
            }
            started => started.with_context(|| format!("cannot run {name}"))?,
        };
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // If it exits early, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
            child.wait_with_output()
        })?;
        if !output.status.success() {
            match String::from_utf8_lossy(&output.stderr).trim() {
                "" => bail!("{name} failed ({})", output.status),
                message => bail!("{name}: {message}"),
            }
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
