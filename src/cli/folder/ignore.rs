//! `.krmignore`, which has the syntax of `.gitignore`.

use glob::{MatchOptions, Pattern};

use crate::krm::path;

struct Rule {
    pattern: Pattern,
    is_exception: bool,
    is_for_folders: bool,
}

#[derive(Default)]
pub struct Ignore {
    folder: String,
    rules: Vec<Rule>,
}

impl Ignore {
    pub fn parse(folder: &str, text: &str) -> Ignore {
        let lines =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rule = |line: &str| {
            let glob = line.trim_start_matches('!').trim_end_matches('/');
            let glob = if glob.contains('/') {
                glob.trim_start_matches('/').to_owned()
            } else {
                format!("**/{glob}")
            };
            let pattern = Pattern::new(&glob).ok()?;
            Some(Rule {
                pattern,
                is_exception: line.starts_with('!'),
                is_for_folders: line.ends_with('/'),
            })
        };
        Ignore { folder: folder.to_owned(), rules: lines.filter_map(rule).collect() }
    }

    pub fn covers(&self, file: &str, is_folder: bool) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let relative = path::below(file, &self.folder).unwrap_or(file);
        let applies = |rule: &&Rule| {
            (is_folder || !rule.is_for_folders) && rule.pattern.matches_with(relative, options)
        };
        self.rules.iter().rfind(applies).is_some_and(|rule| !rule.is_exception)
    }
}
