//! The program that SOPS_AGE_KEY_CMD names.

use std::env;
use std::process::{Command, Stdio};

use crate::plan::Plaintext;

/// Runs SOPS_AGE_KEY_CMD as sops does: without a shell, and with the recipient in a variable.
pub fn ask_key_command(recipient: &str) -> Result<Option<Plaintext>, String> {
    let Some(line) = env::var_os("SOPS_AGE_KEY_CMD").filter(|line| !line.is_empty()) else {
        return Ok(None);
    };
    let words = shlex::split(&line.to_string_lossy()).unwrap_or_default();
    let (program, arguments) = words.split_first().ok_or("SOPS_AGE_KEY_CMD is not a command")?;
    let output = Command::new(program)
        .args(arguments)
        .env("SOPS_AGE_RECIPIENT", recipient)
        .stdin(Stdio::inherit())
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| format!("SOPS_AGE_KEY_CMD cannot be run ({})", error.kind()))?;
    if !output.status.success() {
        return Err(format!("SOPS_AGE_KEY_CMD failed ({})", output.status));
    }
    Ok(Some(Plaintext::new(output.stdout)))
}
