//! The environment and panics.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{env, fs};

use super::text;
use crate::plan::Plaintext;

const EXIT_BUG: i32 = 70;

/// A panic's message may quote the data that caused it, so only its location is shown.
pub fn hide_panic_messages() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        _ = writeln!(
            io::stderr(),
            "error: bootstrap-cluster has a bug at {place}; please report it"
        );
        std::process::exit(EXIT_BUG);
    }));
}

pub fn no_age_keys() -> Result<Vec<Plaintext>, String> {
    Err("neither SOPS_AGE_KEY nor SOPS_AGE_KEY_FILE is set".to_owned())
}

/// The key files that sops's own variables name.
pub fn age_keys() -> Result<Vec<Plaintext>, String> {
    let set = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let mut keys =
        Vec::from_iter(set("SOPS_AGE_KEY").map(|key| Plaintext::new(key.into_encoded_bytes())));
    // The path is not repeated, since people put the key itself in the wrong variable.
    match set("SOPS_AGE_KEY_FILE").map(fs::read) {
        Some(Ok(bytes)) => {
            keys.push(Plaintext::new(text::decode(&bytes).unwrap_or_default().as_bytes()))
        }
        Some(Err(error)) if keys.is_empty() => {
            return Err(format!("SOPS_AGE_KEY_FILE cannot be read ({})", error.kind()));
        }
        None if keys.is_empty() => return no_age_keys(),
        _ => {}
    }
    Ok(keys)
}

/// Where `init` keeps the keys that it makes.
pub fn key_folder() -> Option<PathBuf> {
    let configured =
        env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(
        configured.or_else(|| Some(env::home_dir()?.join(".config")))?.join(env!("CARGO_PKG_NAME")),
    )
}

pub fn users_age_keys() -> Result<Vec<Plaintext>, String> {
    let files =
        key_folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let own: Vec<Plaintext> =
        files.filter_map(|file| fs::read(file.path()).ok()).map(Plaintext::new).collect();
    match age_keys() {
        Err(_) if !own.is_empty() => Ok(own),
        named => Ok(named?.into_iter().chain(own).collect()),
    }
}

pub fn allows_colour() -> bool {
    env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|term| term != "dumb")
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
