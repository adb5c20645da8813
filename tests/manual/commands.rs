//! Every command of the manual that can run here.

use std::env;

use crate::manual::page::Page;
use crate::manual::{assert_none, runbook, shell};
use crate::support::files::{self, Snapshot};
use crate::support::servers::Servers;
use crate::support::tools::{checkout, product};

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
        assert_none(pages.iter().filter(|page| !runbook::PAGES.contains(&&*page.path)).filter_map(
            |page| {
                let servers = shell::needs_servers(page).then(Servers::start);
                shell::run(page, servers.as_ref()).err()
            },
        ));
    }
}

#[test]
fn the_manual_has_at_most_18000_words_beside_its_reference() {
    let pages = Page::all().into_iter().filter(|page| page.path != "docs/reference.md");
    let words: usize =
        pages.map(|page| files::read(&checkout(&page.path)).split_whitespace().count()).sum();
    assert!(words <= 18_000, "it has {words}");
}

#[test]
fn each_commands_help_has_an_example_and_no_message_names_a_page() {
    let help = product(&["help"]).succeeds().stdout;
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap()
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let mut commands = Vec::from_iter(listed.filter(|name| *name != "help").map(|name| vec![name]));
    commands.extend(["set", "edit", "seal"].map(|name| vec!["secret", name]));
    assert!(commands.len() > 12);
    for words in commands {
        let help = product(&[&["help"], &words[..]].concat()).succeeds().stdout;
        let examples = help.split_once("Examples:").map_or("", |(_, examples)| examples);
        assert!(examples.contains(&format!("bootstrap-cluster {}", words.join(" "))), "{help}");
    }
    for (file, text) in Snapshot::of(&checkout("src")).0 {
        let text = String::from_utf8(text).unwrap();
        let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        assert!(!code.any(|line| line.contains("docs/") || line.contains("the README")), "{file}");
    }
}
