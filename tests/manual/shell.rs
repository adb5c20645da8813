//! Runs the `sh` blocks of one page in one shell, in a scratch folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::manual::page::Page;
use crate::support::command::Cmd;
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::tools::{checkout, search_path};

/// The binary is built already.
const CARGO: &str = r#"#!/bin/sh
[ "$1" = run ] || { echo "only cargo run works here; mark the block as not run" >&2; exit 1; }
while [ "$1" != -- ]; do shift; done
shift
exec bootstrap-cluster "$@"
"#;

/// Arguments with which kubectl or flux does not call a server.
const OFFLINE: [&str; 4] = ["--export", "--dry-run=client", "kubectl kustomize", "--client"];

/// Each command keeps its line number from the page, so that bash reports the right line.
fn script(page: &Page) -> String {
    let mut lines = vec![r#"trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2' ERR"#];
    for block in page.blocks("sh").filter(|block| !block.is_marked_not_run) {
        lines.resize(block.line, "");
        lines.extend(block.text.lines());
    }
    lines.join("\n") + "\n"
}

pub fn needs_servers(page: &Page) -> bool {
    let script = script(page).replace("\\\n", " ");
    let lines = script.lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(|line| line.split(['|', '(', ';', '&'])).any(|command| {
        let is_client = command.trim_start().starts_with("flux ") || command.contains("kubectl ");
        is_client && !OFFLINE.iter().any(|words| command.contains(words))
    })
}

/// A user's working folder and home.
pub struct Shell {
    pub work: Repo,
    pub home: Repo,
}

impl Shell {
    pub fn new() -> Shell {
        let home = Repo::empty();
        home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        let shell = Shell { work: Repo::empty(), home };
        shell.put_program("cargo", CARGO);
        shell
    }

    /// It comes first on PATH.
    pub fn put_program(&self, name: &str, script: &str) {
        let file = format!("bin/{name}");
        fs::set_permissions(
            self.home.write(&file, script).path(&file),
            Permissions::from_mode(0o755),
        )
        .unwrap();
    }

    /// Its kubeconfig is the file `kubeconfig` at home.
    pub fn command(&self, page: &Page) -> Cmd {
        let Shell { work, home } = self;
        let bash =
            work.tool("bash").arg("-e").arg(home.write("page.sh", script(page)).path("page.sh"));
        bash.env("HOME", home.root())
            .env("PATH", search_path(&[&home.path("bin")]))
            .env("KUBECONFIG", home.path("kubeconfig"))
    }
}

/// With `servers`, the current context is the hub's.
pub fn run(page: &Page, servers: Option<&Servers>) -> Result<(), String> {
    let shell = Shell::new();
    // The other pages start from `init`.
    if page.path == "README.md" {
        shell.work.copy_folder(checkout("testdata"), "testdata");
    }
    if let Some(servers) = servers {
        shell.home.write("kubeconfig", &servers.hub.kubeconfig);
    }
    shell
        .command(page)
        .try_stdout()
        .map(drop)
        .map_err(|error| format!("==> {}\n{error}", page.path))
}

#[test]
fn blocks_share_a_shell_and_the_first_failure_is_reported_with_its_line() {
    let markdown = "\
```sh
name=kept
```
<!-- not run: an example -->
```sh
exit 0
```
- In a list:
  ```sh
  test $name = kept
  cargo run -- render missing
  echo too far >&2
  ```
";
    let problem = run(&Page::parse("page.md", markdown), None).err().unwrap();
    assert!(problem.contains("cannot open missing"), "{problem}");
    assert!(problem.ends_with("line 11 failed: cargo run -- render missing"), "{problem}");
}
