//! Holds the imports to the table of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

const ROWS: [&[&str]; 7] = [
    &["cli"],
    &["pipeline"],
    &["sections", "deliver", "seal", "merge"],
    &["config"],
    &["model"],
    &["krm"],
    &["yaml", "parallel"],
];

fn files_below(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_below(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn row_of(module: &str) -> usize {
    ROWS.iter()
        .position(|row| row.contains(&module))
        .unwrap_or_else(|| panic!("{module} has no row"))
}

/// The top-level modules that a file names after `crate::`.
fn imports(text: &str) -> Vec<&str> {
    let paths = text.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(", ").collect(),
        None => vec![rest],
    });
    paths.map(|path| path.split(|c: char| !c.is_alphanumeric()).next().unwrap()).collect()
}

#[test]
fn a_folder_imports_only_from_the_rows_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for file in files_below(&source) {
        let relative = file.strip_prefix(&source).unwrap().with_extension("");
        let own = relative.iter().next().unwrap().to_str().unwrap();
        let text = fs::read_to_string(&file).unwrap();
        for import in imports(&text) {
            let is_allowed = row_of(import) > row_of(own) || (import == own && own != "sections");
            assert!(is_allowed, "{} imports {import}", file.display());
        }
        let does_io = ["std::fs", "std::env", "std::process", "std::net", "SystemTime::now"];
        let is_at_the_edge = own == "cli" || own == "main";
        assert!(
            is_at_the_edge || !does_io.iter().any(|io| text.contains(io)),
            "{}",
            file.display()
        );
    }
}
