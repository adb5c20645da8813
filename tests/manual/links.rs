//! Relative links point to a file that exists, and to a heading in it.

use std::path::Path;

use crate::manual::assert_none;
use crate::manual::page::Page;
use crate::support::tools::checkout;

fn relative_links(page: &Page) -> Vec<(usize, String)> {
    let mut links = Vec::new();
    for (number, line) in &page.prose {
        let outside_code: String = line.split('`').step_by(2).collect();
        let targets = outside_code.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        links.extend(targets.filter(|to| !to.contains("://")).map(|to| (*number, to.to_owned())));
    }
    links
}

/// As GitHub derives it.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    anchor
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
    let own = Path::new(&page.path);
    let target = if file.is_empty() { own.to_owned() } else { own.parent().unwrap().join(file) };
    let has_heading = || {
        let prose = Page::read(target.to_str().unwrap()).prose;
        prose.iter().any(|(_, line)| line.starts_with('#') && anchor(line) == wanted)
    };
    checkout(&target).exists() && (wanted.is_empty() || has_heading())
}

#[test]
fn every_relative_link_resolves() {
    assert_none(Page::all().iter().flat_map(|page| {
        let broken = relative_links(page).into_iter().filter(|(_, link)| !resolves(page, link));
        broken.map(|(line, link)| page.problem(line, format!("{link} leads nowhere")))
    }));
}

#[test]
fn the_readme_links_to_every_page() {
    let links = relative_links(&Page::read("README.md"));
    let pages = Page::all().into_iter().map(|page| page.path).filter(|path| path != "README.md");
    let missing = pages.filter(|path| !links.iter().any(|(_, link)| link == path));
    assert_none(missing.map(|path| format!("README.md has no link to {path}")));
}
