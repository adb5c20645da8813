//! The user's private age keys: wherever sops looks for them, and where `init` puts them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{env, fs};

use super::text;
use crate::plan::Plaintext;

const NOT_SET: &str = "neither SOPS_AGE_KEY nor SOPS_AGE_KEY_FILE is set";

fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

fn key_file(bytes: &[u8]) -> Plaintext {
    Plaintext::new(text::decode(bytes).unwrap_or_default().as_bytes())
}

pub fn none() -> Result<Vec<Plaintext>, String> {
    Err(NOT_SET.to_owned())
}

pub fn from_variables() -> Result<Vec<Plaintext>, String> {
    let mut keys = Vec::new();
    keys.extend(variable("SOPS_AGE_KEY").map(|key| Plaintext::new(key.into_encoded_bytes())));
    match variable("SOPS_AGE_KEY_FILE").map(fs::read) {
        Some(Ok(bytes)) => keys.push(key_file(&bytes)),
        // The path is not repeated, since people put the key itself in the wrong variable.
        Some(Err(error)) if keys.is_empty() => {
            return Err(format!("SOPS_AGE_KEY_FILE cannot be read ({})", error.kind()));
        }
        None if keys.is_empty() => return none(),
        _ => {}
    }
    Ok(keys)
}

pub fn of_user() -> Result<Vec<Plaintext>, String> {
    let mut files = Vec::from_iter(sops_file());
    if let Some(entries) = init_folder().and_then(|folder| fs::read_dir(folder).ok()) {
        files.extend(entries.flatten().map(|entry| entry.path()));
    }
    let mut keys: Vec<Plaintext> =
        files.iter().flat_map(fs::read).map(|bytes| key_file(&bytes)).collect();
    match from_variables() {
        Ok(named) => keys.extend(named),
        Err(reason) if keys.is_empty() => return Err(reason),
        Err(_) => {}
    }
    Ok(keys)
}

fn xdg_folder() -> Option<PathBuf> {
    variable("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute())
}

/// Where `init` keeps the keys that it makes.
pub fn init_folder() -> Option<PathBuf> {
    let folder = xdg_folder().or_else(|| Some(env::home_dir()?.join(".config")))?;
    Some(folder.join(env!("CARGO_PKG_NAME")))
}

fn sops_file() -> Option<PathBuf> {
    let in_home = match env::consts::OS {
        "macos" => "Library/Application Support",
        "windows" => "AppData/Roaming",
        _ => ".config",
    };
    let folder = xdg_folder().or_else(|| Some(env::home_dir()?.join(in_home)))?;
    Some(folder.join("sops/age/keys.txt"))
}
