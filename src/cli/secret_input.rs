//! Reads secret values from a file, from stdin or at a prompt. None ever comes from an argument.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::console::Console;
use crate::api::secret_values::MAX_BYTES;
use crate::diagnostic::count;
use crate::plan::Plaintext;
use crate::workspace::text;

pub fn from_file(file: &Path) -> Result<Plaintext> {
    let name = file.display().to_string();
    value_of(&read(File::open(file).with_context(|| format!("cannot read {name}"))?, &name)?, &name)
}

/// One value for each of `labels`. One takes all of stdin, and several take a line each.
pub fn ask(labels: &[&str], console: &mut Console<'_>) -> Result<Vec<Plaintext>> {
    if labels.is_empty() {
        return Ok(Vec::new());
    }
    if console.is_interactive() {
        let prompt = |label: &&str| {
            let typed = rpassword::prompt_password(format!("{label}: "))
                .context("cannot read from the terminal")?;
            value_of(typed.as_bytes(), label)
        };
        let values = labels.iter().map(prompt).collect();
        ensure!(
            !discard_typeahead()?,
            "a prompt takes one line, and you have pasted several; write KEY=@FILE, or pipe the value"
        );
        return values;
    }
    let bytes = read(&mut *console.stdin, "stdin")?;
    if let [label] = labels {
        return Ok(vec![value_of(&bytes, &format!("{label}, on stdin,"))?]);
    }
    let text = text::decode(&bytes).map_err(|cause| anyhow!("stdin {cause}"))?;
    let lines = Vec::from_iter(text.lines());
    ensure!(
        lines.len() == labels.len(),
        "stdin has {} for {}; give a line for each, or write KEY=@FILE",
        count(lines.len(), "line"),
        count(labels.len(), "key")
    );
    labels.iter().zip(lines).map(|(label, line)| value_of(line.as_bytes(), label)).collect()
}

fn read(source: impl Read, name: &str) -> Result<Vec<u8>> {
    let bytes = text::read_up_to(source, MAX_BYTES as u64)
        .with_context(|| format!("cannot read {name}"))?;
    bytes.with_context(|| format!("{name} is larger than the 1 MiB that a Secret can hold"))
}

/// One line of text loses what an editor or `echo` has put around it. Anything else stays as it is.
fn value_of(bytes: &[u8], name: &str) -> Result<Plaintext> {
    let decoded =
        text::decode(bytes).ok().filter(|text| text.is_ascii() || str::from_utf8(bytes).is_ok());
    let line = decoded
        .as_deref()
        .map(|text| text.trim_end_matches(['\r', '\n']))
        .filter(|line| !line.contains(char::is_control));
    let value = line.map_or(bytes, str::as_bytes);
    ensure!(
        !value.is_empty(),
        "{name} is empty; check the file or the variable that it comes from"
    );
    Ok(Plaintext::new(value))
}

/// Returns whether there was any. The shell would run the rest of a paste, and keep it in its history.
#[cfg(unix)]
fn discard_typeahead() -> std::io::Result<bool> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};

    let terminal = std::io::stdin();
    let usual = tcgetattr(&terminal)?;
    // Otherwise a last line without a line break would not count.
    let mut raw = usual.clone();
    raw.local_modes.remove(LocalModes::ICANON | LocalModes::ECHO);
    tcsetattr(&terminal, OptionalActions::Now, &raw)?;
    std::thread::sleep(std::time::Duration::from_millis(100));
    let waiting = rustix::io::ioctl_fionread(&terminal);
    tcsetattr(&terminal, OptionalActions::Flush, &usual)?;
    Ok(waiting? > 0)
}

#[cfg(not(unix))]
fn discard_typeahead() -> std::io::Result<bool> {
    Ok(false)
}
