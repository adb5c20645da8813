//! The tables of codes in docs/reference.md, from their declarations in the source.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::support::files::Snapshot;
use crate::support::tools::checkout;

pub fn tables() -> String {
    let source = Snapshot::of(&checkout("src")).0.into_values().flatten().collect();
    let source = String::from_utf8(source).unwrap();
    let mut markdown = String::new();
    for (title, level) in [("Errors", "error"), ("Warnings", "warning")] {
        let declaration =
            Regex::new(&format!(r#"(?:/// (.*)\n.*)?Code::{level}\("([a-z-]+)"\)"#)).unwrap();
        let mut rows = BTreeMap::new();
        for found in declaration.captures_iter(&source) {
            let code = found[2].to_owned();
            let meaning = found.get(1).unwrap_or_else(|| panic!("{code} has no comment")).as_str();
            assert!(rows.insert(code, meaning).is_none(), "{} is declared twice", &found[2]);
        }
        assert!(rows.len() > 10);
        markdown += &format!("\n## {title}\n\n| Code | Means |\n|---|---|\n");
        markdown.extend(rows.iter().map(|(code, meaning)| format!("| `{code}` | {meaning} |\n")));
    }
    markdown
}
