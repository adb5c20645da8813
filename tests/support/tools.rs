//! Finds the programs that tests run, and keeps the developer's keys and clusters from them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::command::Cmd;

pub const BINARY: &str = env!("CARGO_BIN_EXE_bootstrap-cluster");

const AMBIENT_SETTINGS: [&str; 9] =
    ["CONTAINER", "DOCKER_", "FLUX_", "GIT_", "HELM_", "KPT_", "KUBE", "SOPS_", "XDG_"];

/// What the fast tests may start besides the product. Every Linux system has them.
const SYSTEM_PROGRAMS: [&str; 3] = ["bash", "script", "yes"];
const NOT_IN_FAST_TESTS: &str =
    "is not available to the fast tests: move this test into a `with_tools` module";

/// Whether this is `scripts/test fast`, which installs nothing.
pub fn is_fast_run() -> bool {
    env::var_os("FAST_TESTS").is_some()
}

/// A path in this repository.
pub fn checkout(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The built binary comes first, so that `exec: bootstrap-cluster` finds no installed copy.
/// In the fast run nothing follows it, so that a script cannot reach a tool either.
pub fn search_path(in_front: &[&Path]) -> OsString {
    let binary = Path::new(BINARY).parent().unwrap();
    let folders = in_front.iter().chain([&binary]).map(PathBuf::from);
    env::join_paths(folders.chain(if is_fast_run() { Vec::new() } else { tool_folders() })).unwrap()
}

fn tool_folders() -> Vec<PathBuf> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let installed = [checkout(".tools/env/bin"), checkout(".tools/bin")];
    installed.into_iter().chain(env::split_paths(&inherited)).collect()
}

#[track_caller]
pub fn locate(name: &str) -> PathBuf {
    let is_allowed = !is_fast_run() || name == BINARY || SYSTEM_PROGRAMS.contains(&name);
    assert!(is_allowed, "{name} {NOT_IN_FAST_TESTS}");
    env::split_paths(&search_path(&[]))
        .chain(tool_folders())
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .unwrap_or_else(|| panic!("{name} is not installed: run scripts/install-tools"))
}

/// A program, by name or absolute path, with an empty home folder and no keys or kubeconfig.
#[track_caller]
pub fn tool(name: &str) -> Cmd {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("home");
    fs::create_dir_all(&home).unwrap();
    let command = env::vars_os()
        .map(|(variable, _)| variable)
        .filter(|variable| {
            let variable = variable.to_string_lossy();
            AMBIENT_SETTINGS.iter().any(|prefix| variable.starts_with(prefix))
        })
        .fold(Cmd::ambient(locate(name)), Cmd::env_remove)
        .env("PATH", search_path(&[]))
        .env("KUBECONFIG", home.join("no-kubeconfig"))
        .env("HOME", home)
        .env("SOPS_DISABLE_VERSION_CHECK", "1");
    if !is_fast_run() {
        return command;
    }
    // bash imports this function, and calls it for a program that is not on PATH.
    let handler = format!("() {{ echo \"$1\" '{NOT_IN_FAST_TESTS}' >&2; return 127; }}");
    command.env("BASH_FUNC_command_not_found_handle%%", handler)
}

/// The product as a process, with no arguments yet.
pub fn bootstrap_cluster() -> Cmd {
    tool(BINARY)
}

/// The product with these arguments, inside the test's process. See `Cmd::in_process`.
pub fn product(arguments: &[&str]) -> Cmd {
    bootstrap_cluster().args(arguments).in_process(arguments)
}

/// The product as a KRM function, reading `resource_list`.
pub fn function(resource_list: impl AsRef<[u8]>) -> Cmd {
    product(&[]).stdin(resource_list)
}

/// A bash script in which `"$0" "$@"` is the product with its arguments.
pub fn in_bash(script: &str) -> Cmd {
    tool("bash").args(["-c", script, BINARY])
}
