//! Finds the programs that tests run, and keeps the developer's keys and clusters from them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::command::Cmd;

pub const BINARY: &str = env!("CARGO_BIN_EXE_bootstrap-cluster");

const AMBIENT_SETTINGS: [&str; 8] =
    ["CONTAINER", "DOCKER_", "FLUX_", "GIT_", "KPT_", "KUBE", "SOPS_", "XDG_"];

/// A path in this repository.
pub fn checkout(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The built binary comes first, so that `exec: bootstrap-cluster` finds no installed copy.
pub fn search_path(in_front: &[&Path]) -> OsString {
    let own = [
        Path::new(BINARY).parent().unwrap().to_owned(),
        checkout(".tools/env/bin"),
        checkout(".tools/bin"),
    ];
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = in_front.iter().map(PathBuf::from).chain(own);
    env::join_paths(folders.chain(env::split_paths(&inherited))).unwrap()
}

#[track_caller]
pub fn locate(name: &str) -> PathBuf {
    env::split_paths(&search_path(&[]))
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .unwrap_or_else(|| panic!("{name} is not installed: run scripts/install-tools"))
}

/// A program, by name or absolute path, with an empty home folder and no keys or kubeconfig.
#[track_caller]
pub fn tool(name: &str) -> Cmd {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("home");
    fs::create_dir_all(&home).unwrap();
    env::vars_os()
        .map(|(variable, _)| variable)
        .filter(|variable| {
            let variable = variable.to_string_lossy();
            AMBIENT_SETTINGS.iter().any(|prefix| variable.starts_with(prefix))
        })
        .fold(Cmd::ambient(locate(name)), Cmd::env_remove)
        .env("PATH", search_path(&[]))
        .env("KUBECONFIG", home.join("no-kubeconfig"))
        .env("HOME", home)
        .env("SOPS_DISABLE_VERSION_CHECK", "1")
}

/// The product, with no arguments yet.
pub fn bootstrap_cluster() -> Cmd {
    tool(BINARY)
}

/// The product as a KRM function, reading `resource_list`.
pub fn function(resource_list: impl AsRef<[u8]>) -> Cmd {
    bootstrap_cluster().stdin(resource_list)
}
