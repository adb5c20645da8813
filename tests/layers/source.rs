//! Parses the product's source, and resolves each path in it to the file that defines the name.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Item, UseTree};

/// Files by module path, such as `config::decode`. `lib.rs` has the empty one.
pub struct Source(pub BTreeMap<String, File>);

#[derive(Default)]
pub struct File {
    /// Each path outside of test code, as it is written.
    paths: Vec<Vec<String>>,
    /// The names that `use` items bring in, with their paths.
    aliases: BTreeMap<String, Vec<String>>,
    /// The macros that it calls outside of test code.
    pub macros: BTreeSet<String>,
}

impl Source {
    pub fn of_product() -> Source {
        let mut texts = Vec::new();
        read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut texts);
        Source::parse(texts.iter().map(|(module, text)| (module.as_str(), text.as_str())))
    }

    pub fn parse<'t>(texts: impl IntoIterator<Item = (&'t str, &'t str)>) -> Source {
        let parse = |(module, text): (&str, &str)| {
            let mut file = File::default();
            file.visit_file(&syn::parse_file(text).unwrap());
            (module.to_owned(), file)
        };
        Source(texts.into_iter().map(parse).collect())
    }

    /// The full paths that a file names: `std::fs::read`, or `config::load::load` in this crate.
    pub fn paths(&self, module: &str) -> BTreeSet<String> {
        self.0[module].paths.iter().map(|path| self.resolve(module, path)).collect()
    }

    /// The other files that a file uses.
    pub fn imports(&self, module: &str) -> BTreeSet<&str> {
        let paths = self.paths(module);
        paths
            .iter()
            .map(|path| self.file_of(path))
            .filter(|file| ![module, ""].contains(file))
            .collect()
    }

    fn file_of(&self, path: &str) -> &str {
        let files = self.0.keys().filter(|file| is_within(path, file));
        files.max_by_key(|file| file.len()).map_or("", String::as_str)
    }

    fn resolve(&self, module: &str, path: &[String]) -> String {
        let Some((first, rest)) = path.split_first() else {
            return module.to_owned();
        };
        let child = join(module, first);
        let alias = self.0.get(module).and_then(|file| file.aliases.get(first));
        let is_module = self.0.contains_key(&child) && (alias.is_none() || !rest.is_empty());
        match (first.as_str(), alias) {
            ("crate", _) => self.resolve("", rest),
            ("self", _) => self.resolve(module, rest),
            ("super", _) => {
                self.resolve(module.rsplit_once("::").map_or("", |(parent, _)| parent), rest)
            }
            ("std" | "core" | "alloc" | "clap" | "anstream", None) if !is_module => path.join("::"),
            _ if is_module => self.resolve(&child, rest),
            (_, Some(target)) if target[0] != *first => {
                self.resolve(module, &[target, rest].concat())
            }
            _ => join(module, &path.join("::")),
        }
    }
}

/// Whether `path` is `module` or something inside it.
pub fn is_within(path: &str, module: &str) -> bool {
    path.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn join(module: &str, name: &str) -> String {
    if module.is_empty() { name.to_owned() } else { format!("{module}::{name}") }
}

fn read_folder(folder: &Path, module: &str, texts: &mut Vec<(String, String)>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.file_stem().unwrap().to_str().unwrap() {
            name if path.is_dir() => read_folder(&path, &join(module, name), texts),
            "main" | "tests" | "testing" | "oracle" => {}
            "lib" | "mod" => texts.push((module.to_owned(), fs::read_to_string(&path).unwrap())),
            name => texts.push((join(module, name), fs::read_to_string(&path).unwrap())),
        }
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let conditions = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    conditions
        .filter(|list| list.path.is_ident("cfg"))
        .any(|list| list.tokens.to_string() == "test")
}

impl File {
    fn add_use(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(inner) => {
                path.push(inner.ident.to_string());
                return self.add_use(path, &inner.tree);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_use(path.clone(), tree);
                }
                return;
            }
            UseTree::Glob(_) if path == ["rayon", "prelude"] => return,
            UseTree::Glob(_) => panic!("`use {}::*` hides what is imported", path.join("::")),
            UseTree::Name(leaf) => (&leaf.ident, None),
            UseTree::Rename(leaf) => (&leaf.ident, Some(leaf.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        self.aliases.insert(alias.unwrap_or(path[path.len() - 1].clone()), path.clone());
        self.paths.push(path);
    }

    /// The parser leaves the arguments of a macro as tokens.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let mut path = Vec::new();
        let mut colons = 0;
        for token in tokens {
            match &token {
                TokenTree::Punct(mark) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(_) if colons == 2 => {}
                _ => self.add_path(std::mem::take(&mut path)),
            }
            colons = 0;
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                TokenTree::Literal(_) | TokenTree::Punct(_) => {}
            }
        }
        self.add_path(path);
    }

    fn add_path(&mut self, path: Vec<String>) {
        // A single name is local, or has a `use`.
        if path.len() > 1 {
            self.paths.push(path);
        }
    }
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(item) if is_for_tests(&item.attrs) => {}
            Item::Impl(item) if is_for_tests(&item.attrs) => {}
            Item::Use(item) => self.add_use(Vec::new(), &item.tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_attribute(&mut self, _: &Attribute) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.add_path(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_tokens(call.tokens.clone());
        self.macros.extend(call.path.get_ident().map(ToString::to_string));
        self.visit_path(&call.path);
    }
}
