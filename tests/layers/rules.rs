//! The rules of docs/architecture.md. Each function returns the violations of one.

use crate::layers::source::{Source, is_within};

/// A folder imports only from the rows below its own.
const ROWS: [&[&str]; 16] = [
    &["cli"],
    &["ops"],
    &["workspace", "tools"],
    &["pipeline"],
    &["check"],
    &["merge"],
    &["sections", "delivery"],
    &["secrets"],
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
const FORBIDDEN_IMPORTS: [(&[&str], &[&str]); 5] = [
    (
        &["cli"],
        &[
            "workspace::packages",
            "workspace::scan",
            "pipeline",
            "check",
            "merge",
            "secrets",
            "tools::program",
        ],
    ),
    (&["cli", "merge"], &["sections"]),
    (&["delivery", "secrets", "merge"], &["config"]),
    (&["merge"], &["delivery"]),
    (&["config"], &["api::flux", "api::helm"]),
];

/// The folders that may read files, run programs and ask the environment or the clock.
const IO_FOLDERS: [&str; 4] = ["cli", "ops", "workspace", "tools"];

const PRINTING: [&str; 5] = ["print", "println", "eprint", "eprintln", "dbg"];

/// What only `cli` may use: the other folders take options and return reports.
const CONSOLE: [&str; 4] = ["clap", "anstream", "std::io::stdout", "std::io::stderr"];

const IO: [&str; 7] = [
    "std::fs",
    "std::env",
    "std::process",
    "std::net",
    "std::os",
    "std::io::stdin",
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

pub fn io(source: &Source) -> Vec<String> {
    let mut violations = Vec::new();
    for file in files(source).filter(|file| folder(file) != "cli") {
        let mut forbidden = CONSOLE.to_vec();
        if !IO_FOLDERS.contains(&folder(file)) {
            forbidden.extend(IO);
        }
        for path in source.paths(file) {
            if forbidden.iter().any(|module| is_within(&path, module)) {
                violations.push(format!("{file} uses {path}"));
            }
        }
        for name in PRINTING.into_iter().filter(|name| source.0[file].macros.contains(*name)) {
            violations.push(format!("{file} uses {name}!"));
        }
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
