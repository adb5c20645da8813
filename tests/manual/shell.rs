//! Runs the `sh` blocks of one page in one shell, in a scratch copy of the checkout.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::manual::page::Page;
use crate::support::repo::Repo;
use crate::support::servers::Servers;
use crate::support::tools::{checkout, search_path};

const COPIED: [&str; 3] = ["docs", "fn-config", "testdata"];

/// The answer to a prompt.
pub const TYPED: &str = "a-token";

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

/// The working folder as the page leaves it. With `servers`, KUBECONFIG leads to the hub, and
/// `edge-01.kubeconfig` in that folder to the cluster.
pub fn run(page: &Page, servers: Option<&Servers>) -> Result<Repo, String> {
    let work = Repo::empty();
    let home = Repo::empty();
    for folder in COPIED {
        work.copy_folder(checkout(folder), folder);
    }
    home.write("page.sh", script(page)).write("bin/cargo", CARGO);
    home.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    fs::set_permissions(home.path("bin/cargo"), Permissions::from_mode(0o755)).unwrap();

    let mut bash =
        work.tool("bash").arg("-e").arg(home.path("page.sh")).stdin(format!("{TYPED}\n"));
    bash = bash.env("HOME", home.root()).env("PATH", search_path(&[&home.path("bin")]));
    if let Some(Servers { hub, cluster, .. }) = servers {
        home.write("hub.kubeconfig", &hub.kubeconfig);
        work.write("edge-01.kubeconfig", &cluster.kubeconfig);
        bash = bash.env("KUBECONFIG", home.path("hub.kubeconfig"));
    }
    bash.try_stdout().map(|_| work).map_err(|error| format!("==> {}\n{error}", page.path))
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
