//! Every command of the manual that can run here.

use std::env;

use crate::manual::page::Page;
use crate::manual::{assert_none, shell};
use crate::support::driver::Driver;
use crate::support::files;
use crate::support::servers::Servers;
use crate::support::servers::forge::{FORGE, PUBLIC};
use crate::support::tools::{checkout, locate};

/// The second continues where the first ends.
const TUTORIAL: [&str; 2] = ["docs/getting-started.md", "docs/hub.md"];

fn chosen_pages() -> Vec<Page> {
    let mut pages = Page::all();
    if let Ok(name) = env::var("PAGE") {
        pages.retain(|page| page.path.contains(&name));
        assert!(!pages.is_empty(), "no page is named {name}");
    }
    pages
}

#[test]
fn no_command_hides_in_a_block_that_is_not_run() {
    for page in Page::all() {
        let blocks = ["", "bash", "shell", "console"].into_iter().flat_map(|tag| page.blocks(tag));
        assert_none(blocks.map(|block| page.problem(block.line, "tag this block `sh` or `text`")));
    }
}

mod with_tools {
    use super::*;

    #[test]
    fn the_commands_of_every_page_succeed() {
        let pages = chosen_pages();
        assert_none(pages.iter().filter(|page| !TUTORIAL.contains(&&*page.path)).filter_map(
            |page| {
                let servers = shell::needs_servers(page).then(Servers::start);
                shell::run(page, servers.as_ref()).err()
            },
        ));
    }

    #[test]
    fn the_tutorial_ends_with_a_hub_and_a_cluster_that_it_has_bootstrapped() {
        let servers = Servers::start();
        let mirror = FORGE.push_flux(PUBLIC, "v2.8.8");
        let apply = format!(
            "```sh
git update-ref refs/remotes/origin/main HEAD
echo '{ca}' > ~/ca.crt
echo '#!/bin/bash
exec {flux} \"${{@/oci:*flux-manifests/{mirror}}}\"' > ~/bin/flux && chmod +x ~/bin/flux
SSL_CERT_FILE=~/ca.crt bootstrap-cluster apply fleet --context test --no-wait
```
",
            ca = FORGE.ca,
            flux = locate("flux").display()
        );
        let page = Page::parse(
            "the tutorial",
            &TUTORIAL.map(|path| files::read(&checkout(path))).join(&apply),
        );
        let work = shell::run(&page, Some(&servers)).unwrap_or_else(|problem| panic!("{problem}"));

        // A clone, since Flux sees only what the pages have committed.
        work.tool("git").args(["clone", "repo", "pushed"]).succeeds();
        let url = "https://git.example.com/acme/fleet.git";
        Driver::new(&servers).with_git(url, &work.path("pushed")).reconcile().assert_ok();

        assert_eq!(servers.hub.secret_text("hello", "greeting", "text"), "hello");
        assert_eq!(
            servers.cluster.secret_text("flux-system", "fleet-auth", "password"),
            shell::TYPED
        );
        assert!(
            servers.cluster.has("configmap", "flux-system", "fleet-apps")
                && !servers.cluster.has("namespace", "", "hello")
        );
    }
}
