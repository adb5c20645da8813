//! Holds the source to docs/architecture.md, and shows that each check can fail.

mod rules;
mod source;

use std::sync::LazyLock;

use source::Source;

static PRODUCT: LazyLock<Source> = LazyLock::new(Source::of_product);

const NONE: [&str; 0] = [];

#[test]
fn a_folder_imports_only_what_it_may_know() {
    assert_eq!(rules::imports(&PRODUCT), NONE);
}

#[test]
fn the_core_does_no_io_and_only_the_command_line_prints() {
    assert_eq!(rules::io(&PRODUCT), NONE);
}

#[test]
fn no_files_import_each_other() {
    assert_eq!(rules::cycles(&PRODUCT), NONE);
}

/// A small crate in which `module` has `text`.
fn sample(module: &str, text: &str) -> Source {
    let files = [
        ("", ""),
        ("config", "pub use self::load::load;"),
        ("config::load", ""),
        ("merge", ""),
        ("sections", ""),
        ("sections::aks", ""),
        ("sections::aks::config", ""),
        ("sections::flux", ""),
        ("sections::flux::key", "use super::sync::Root;"),
        ("sections::flux::sync", ""),
    ];
    Source::parse(files.into_iter().chain([(module, text)]))
}

#[test]
fn a_forbidden_import_is_found_however_it_is_written() {
    for text in [
        "use crate::config::load;",
        "use super::config::{load as read};",
        "use crate::{config::{self, load::Fleet}};",
        "fn f() { crate::config::load(); }",
        "fn f() { vec![super::config::load()]; }",
    ] {
        let violations = rules::imports(&sample("merge", text));
        assert!(violations.contains(&"merge imports config::load".to_owned()), "{text}");
    }
    let neighbour = sample("sections::aks::config", "use super::super::flux::key::Key;");
    assert_eq!(rules::imports(&neighbour), ["sections::aks::config imports sections::flux::key"]);
}

#[test]
fn io_is_found_however_it_is_written() {
    for text in [
        "use std::{env, fs};",
        "use std::time::SystemTime as T; fn f() { T::now(); }",
        "fn f() { eprintln!(); }",
    ] {
        assert_ne!(rules::io(&sample("merge", text)), NONE, "{text}");
    }
    assert_eq!(rules::io(&sample("ops", "use std::fs;")), NONE);
    assert_eq!(rules::io(&sample("ops", "use clap::Args;")), ["ops uses clap::Args"]);
}

#[test]
fn a_cycle_is_found() {
    let source = sample("sections::flux::sync", "use super::key::Key;");
    assert_eq!(rules::cycles(&source), ["sections::flux::key", "sections::flux::sync"]);
}
