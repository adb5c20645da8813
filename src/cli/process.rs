//! The standard streams, the environment and panics.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::text;
use crate::krm::{Finding, Severity, has_error};
use crate::model::Plaintext;

const EXIT_BUG: i32 = 70;

static STDOUT_WAS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Rust opens /dev/null in place of a closed stdout before `main`, so the loader has to look first.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
#[used]
#[unsafe(link_section = ".init_array")]
static LOOK_AT_STDOUT: extern "C" fn() = {
    extern "C" fn look() {
        use std::os::fd::AsFd;
        STDOUT_WAS_CLOSED
            .store(io::stdout().as_fd().try_clone_to_owned().is_err(), Ordering::Relaxed);
    }
    look
};

/// A panic's message may quote the data that caused it, so only its place is shown.
pub fn hide_panic_messages() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        complain([format!("error: bootstrap-cluster has a bug at {place}; please report it")]);
        std::process::exit(EXIT_BUG);
    }));
}

pub fn print(pieces: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    ensure!(
        !STDOUT_WAS_CLOSED.load(Ordering::Relaxed),
        "cannot write the output: stdout is closed"
    );
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let written =
        pieces.into_iter().try_for_each(|piece| stdout.write_all(piece.as_ref().as_bytes()));
    written.and_then(|()| stdout.flush()).context("cannot write the output")
}

/// Writes lines to stderr. If that fails there is nobody left to tell.
pub fn complain(lines: impl IntoIterator<Item = impl Display>) {
    let text: String = lines.into_iter().map(|line| format!("{line}\n")).collect();
    _ = io::stderr().write_all(text.as_bytes());
}

/// Shows the errors and warnings, and gives the exit code that they call for.
pub fn report(findings: &[Finding]) -> ExitCode {
    complain(findings.iter().filter(|finding| finding.severity != Severity::Info));
    if has_error(findings) { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// The key files that sops's own variables name.
pub fn age_keys() -> Result<Vec<Plaintext>, String> {
    let set = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let mut keys =
        Vec::from_iter(set("SOPS_AGE_KEY").map(|key| Plaintext::new(key.into_encoded_bytes())));
    // The path is not repeated: people put the key itself in the wrong variable.
    match set("SOPS_AGE_KEY_FILE").map(fs::read) {
        Some(Ok(bytes)) => keys.push(Plaintext::new(text::decode(bytes).unwrap_or_default())),
        Some(Err(error)) if keys.is_empty() => {
            return Err(format!("SOPS_AGE_KEY_FILE cannot be read ({})", error.kind()));
        }
        None if keys.is_empty() => {
            return Err("neither SOPS_AGE_KEY nor SOPS_AGE_KEY_FILE is set".to_owned());
        }
        _ => {}
    }
    Ok(keys)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn a_panic_exits_with_its_own_code_and_hides_its_message() {
        if std::env::var_os("PANIC_NOW").is_some() {
            super::hide_panic_messages();
            panic!("hunter2");
        }
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["a_panic_exits_with_its_own_code", "--nocapture"])
            .env("PANIC_NOW", "1")
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(super::EXIT_BUG));
        assert!(stderr.contains("has a bug at src/cli/process.rs"), "{stderr}");
        assert!(!stderr.contains("hunter2"));
    }
}
