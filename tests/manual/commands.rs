//! Every command of the manual that can run here.

use std::env;

use crate::page::Page;
use crate::support::driver::Driver;
use crate::support::servers::Servers;
use crate::{assert_none, shell};

const GETTING_STARTED: &str = "docs/getting-started.md";

fn chosen_pages() -> Vec<Page> {
    let mut pages = Page::all();
    if let Ok(name) = env::var("PAGE") {
        pages.retain(|page| page.path.contains(&name));
        assert!(!pages.is_empty(), "no page is named {name}");
    }
    pages
}

#[test]
fn the_commands_of_every_page_succeed() {
    let pages = chosen_pages();
    assert_none(pages.iter().filter(|page| page.path != GETTING_STARTED).filter_map(|page| {
        let servers = shell::needs_servers(page).then(Servers::start);
        shell::run(page, servers.as_ref()).err()
    }));
}

#[test]
fn getting_started_ends_with_a_synced_cluster() {
    let servers = Servers::start();
    let work = shell::run(&Page::read(GETTING_STARTED), Some(&servers));
    let work = work.unwrap_or_else(|fault| panic!("{fault}"));
    // A clone, since Flux sees only what the page has committed.
    work.tool("git").args(["clone", "repo", "pushed"]).succeeds();
    let url = "https://git.example.com/acme/fleet.git";
    Driver::new(&servers).with_git(url, &work.path("pushed")).reconcile().assert_ok();
    assert_eq!(servers.cluster.secret_text("hello", "greeting", "text"), "hello");
    assert!(!servers.hub.has("namespace", "", "hello"));
}

#[test]
fn no_command_hides_in_a_block_that_is_not_run() {
    for page in Page::all() {
        let blocks = ["", "bash", "shell", "console"].into_iter().flat_map(|tag| page.blocks(tag));
        assert_none(blocks.map(|block| page.fault(block.line, "tag this block `sh` or `text`")));
    }
}
