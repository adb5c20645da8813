//! A Markdown page, split into prose and fenced blocks.

use std::fs;

use crate::support::files;
use crate::support::tools::checkout;

pub struct Page {
    /// From the root of the checkout.
    pub path: String,
    /// The lines outside blocks, with their numbers.
    pub prose: Vec<(usize, String)>,
    blocks: Vec<Block>,
}

pub struct Block {
    language: String,
    /// The number of the opening fence's line.
    pub line: usize,
    pub text: String,
    /// Whether `<!-- not run: REASON -->` is on the line above.
    pub is_marked_not_run: bool,
}

impl Page {
    pub fn all() -> Vec<Self> {
        let names = fs::read_dir(checkout("docs")).unwrap().map(|entry| entry.unwrap().file_name());
        let mut paths: Vec<_> = names.map(|name| format!("docs/{}", name.display())).collect();
        paths.retain(|path| path.ends_with(".md"));
        paths.push("README.md".to_owned());
        paths.sort();
        paths.iter().map(|path| Self::read(path)).collect()
    }

    pub fn read(path: &str) -> Self {
        Self::parse(path, &files::read(&checkout(path)))
    }

    pub fn parse(path: &str, markdown: &str) -> Self {
        let mut page = Self { path: path.to_owned(), prose: Vec::new(), blocks: Vec::new() };
        let mut lines = (1..).zip(markdown.lines());
        while let Some((number, line)) = lines.next() {
            let Some((indentation, language)) =
                line.split_once("```").filter(|(before, _)| before.trim().is_empty())
            else {
                page.prose.push((number, line.to_owned()));
                continue;
            };
            let inside = lines.by_ref().take_while(|(_, line)| line.trim() != "```");
            let text = inside
                .map(|(_, line)| line.strip_prefix(indentation).unwrap_or(line).to_owned() + "\n")
                .collect();
            let is_marked_not_run = page.prose.last().is_some_and(|(above, comment)| {
                above + 1 == number && comment.trim().starts_with("<!-- not run: ")
            });
            page.blocks.push(Block {
                language: language.into(),
                line: number,
                text,
                is_marked_not_run,
            });
        }
        page
    }

    pub fn blocks<'p>(&'p self, language: &'p str) -> impl Iterator<Item = &'p Block> {
        self.blocks.iter().filter(move |block| block.language == language)
    }

    pub fn problem(&self, line: usize, cause: impl std::fmt::Display) -> String {
        format!("{}:{line}: {cause}", self.path)
    }
}
