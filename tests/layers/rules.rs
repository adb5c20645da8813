//! The rules of docs/architecture.md. Each function returns the violations of one.

use crate::layers::source::{Source, is_within};

/// A folder imports only from the rows below its own.
const ROWS: [&[&str]; 13] = [
    &["cli"],
    &["pipeline"],
    &["check"],
    &["merge"],
    &["sections", "delivery", "secrets"],
    &["config"],
    &["plan"],
    &["package"],
    &["layout"],
    &["api"],
    &["krm"],
    &["diagnostic"],
    &["yaml"],
];

/// What a folder must not import although it is in a lower row.
const FORBIDDEN_IMPORTS: [(&[&str], &[&str]); 4] = [
    (&["cli", "merge"], &["sections"]),
    (&["delivery", "secrets", "merge"], &["config"]),
    (&["merge"], &["delivery"]),
    (&["config"], &["api::flux", "api::helm"]),
];

/// The parts of stored paths and annotations, which only `layout` may spell out.
const STORED_TEXTS: [&str; 6] =
    ["bootstrap/", "clusters/", "profiles/", "hub/", "keys/", "bootstrap.fn.kpt.dev"];

const IO: [&str; 9] = [
    "std::fs",
    "std::env",
    "std::process",
    "std::net",
    "std::os",
    "std::io::stdin",
    "std::io::stdout",
    "std::io::stderr",
    "std::time::SystemTime::now",
];

fn folder(module: &str) -> &str {
    module.split("::").next().unwrap()
}

fn row(module: &str) -> usize {
    let row = ROWS.iter().position(|row| row.contains(&folder(module)));
    row.unwrap_or_else(|| panic!("{module} is in no row"))
}

fn files(source: &Source) -> impl Iterator<Item = &str> {
    source.0.keys().map(String::as_str).filter(|module| !module.is_empty())
}

/// The section or delivery that a file belongs to. Each is a folder.
fn member<'m>(source: &Source, module: &'m str) -> Option<&'m str> {
    let name =
        module.split("::").nth(1).filter(|_| ["sections", "delivery"].contains(&folder(module)))?;
    let prefix = format!("{}::{name}::", folder(module));
    files(source).any(|file| file.starts_with(&prefix)).then_some(name)
}

pub fn imports(source: &Source) -> Vec<String> {
    let is_allowed = |file: &str, import: &str| {
        if folder(file) == folder(import) {
            let target = member(source, import);
            return target.is_none() || target == member(source, file) || file.ends_with("::table");
        }
        let mut rules =
            FORBIDDEN_IMPORTS.iter().filter(|(folders, _)| folders.contains(&folder(file)));
        row(import) > row(file)
            && !rules.any(|(_, modules)| modules.iter().any(|module| is_within(import, module)))
    };
    let violations = |file| {
        let imports =
            source.imports(file).into_iter().filter(move |import| !is_allowed(file, import));
        imports.map(move |import| format!("{file} imports {import}"))
    };
    files(source).flat_map(violations).collect()
}

pub fn words(source: &Source) -> Vec<String> {
    let mut violations = Vec::new();
    for file in files(source) {
        for word in &source.0[file].words {
            let is_stored =
                folder(file) != "layout" && STORED_TEXTS.iter().any(|text| word.contains(text));
            violations.extend(is_stored.then(|| format!("{file} has {word}")));
        }
    }
    violations
}

pub fn io(source: &Source) -> Vec<String> {
    let mut violations = Vec::new();
    for file in files(source).filter(|file| folder(file) != "cli") {
        let paths =
            source.paths(file).into_iter().filter(|path| IO.iter().any(|io| is_within(path, io)));
        let macros = ["print", "println", "eprint", "eprintln", "dbg"].map(str::to_owned);
        let macros = macros.into_iter().filter(|name| source.0[file].words.contains(name));
        violations.extend(paths.chain(macros).map(|path| format!("{file} uses {path}")));
    }
    violations
}

/// The files that are in an import cycle.
pub fn cycles(source: &Source) -> Vec<String> {
    let mut remaining: Vec<_> = files(source).map(|file| (file, source.imports(file))).collect();
    loop {
        let before = remaining.clone();
        remaining.retain(|(file, imports)| {
            before.iter().any(|(other, _)| imports.contains(other))
                && before.iter().any(|(_, others)| others.contains(file))
        });
        if remaining.len() == before.len() {
            return remaining.iter().map(|(file, _)| (*file).to_owned()).collect();
        }
    }
}
