//! Records the arguments with which the product runs other programs. The real ones still run.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::command::Cmd;
use super::repo::Repo;
use super::tools::{locate, search_path};

pub struct Spy(Repo);

impl Spy {
    pub fn on(programs: &[&str]) -> Self {
        let spy = Spy(Repo::empty());
        for program in programs {
            let log = spy.0.path("log");
            spy.script(
                program,
                &format!(
                    "echo {program} \"$@\" >> {}\nexec {} \"$@\"",
                    log.display(),
                    locate(program).display()
                ),
            );
        }
        spy
    }

    pub fn script(&self, program: &str, body: &str) -> &Self {
        fs::set_permissions(
            self.0.write(program, format!("#!/bin/sh\n{body}\n")).path(program),
            Permissions::from_mode(0o755),
        )
        .unwrap();
        self
    }

    /// Starts a new log.
    pub fn watch(&self, command: Cmd) -> Cmd {
        command.env("PATH", search_path(&[self.0.write("log", "").root()]))
    }

    /// A line for each call.
    pub fn log(&self) -> String {
        self.0.read("log")
    }
}
