//! What source-controller does, with the real git and flux. A fetch gets only what it is given.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::command::Cmd;
use crate::support::files::Snapshot;
use crate::support::repo::Repo;
use crate::support::servers::forge::FORGE;

/// The entries of a source's Secrets.
pub type Credentials = BTreeMap<String, Vec<u8>>;

/// A home folder with one file for each entry, and a program that runs in it.
fn with_files(program: &str, credentials: &Credentials) -> (Repo, Cmd) {
    let home = Repo::empty();
    home.write("ca.crt", "");
    for (key, value) in credentials {
        fs::set_permissions(home.write(key, value).path(key), Permissions::from_mode(0o600))
            .unwrap();
    }
    let command = home.tool(program).env("HOME", home.root());
    (home, command)
}

pub fn git(url: &str, reference: &Value, credentials: &Credentials) -> Result<Snapshot> {
    ensure!(FORGE.has(url), "unknown URL {url}");
    let name = reference["tag"]
        .as_str()
        .or(reference["branch"].as_str())
        .context("the driver needs a branch or a tag")?;
    let (home, mut git) = with_files("git", credentials);
    if credentials.contains_key("ca.crt") {
        git = git.env("GIT_SSL_CAINFO", home.path("ca.crt"));
    }
    if let Some((user, password)) = credentials.get("username").zip(credentials.get("password")) {
        let login = BASE64_STANDARD.encode([user, &b":"[..], password].concat());
        git = git.args(["-c", &format!("http.extraHeader=Authorization: Basic {login}")]);
    }
    let root = home.root().display();
    let ssh = format!(
        "ssh -F none -i {root}/identity -o IdentitiesOnly=yes -o BatchMode=yes -o UserKnownHostsFile={root}/known_hosts"
    );
    let git = git
        .env("GIT_SSH_COMMAND", ssh)
        .env("GIT_TERMINAL_PROMPT", "0")
        .env("GIT_CONFIG_NOSYSTEM", "1");
    git.args(["clone", "--quiet", "--depth=1", "--branch", name, url, "files"])
        .try_stdout()
        .context("cannot clone")?;
    Ok(Snapshot::of(&home.path("files")))
}

pub fn artifact(url: &str, tag: &str, credentials: &Credentials) -> Result<Snapshot> {
    ensure!(FORGE.has(url), "unknown URL {url}");
    let (home, flux) = with_files("flux", credentials);
    home.write(
        ".docker/config.json",
        credentials.get(".dockerconfigjson").map_or(&b"{}"[..], Vec::as_slice),
    );
    fs::create_dir(home.path("files"))?;
    let pull = flux.env("SSL_CERT_FILE", home.path("ca.crt")).args([
        "pull",
        "artifact",
        &format!("{url}:{tag}"),
        "--output=files",
    ]);
    pull.try_stdout().context("cannot pull")?;
    Ok(Snapshot::of(&home.path("files")))
}
