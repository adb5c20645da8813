//! Slash-separated paths inside a package. The package's own folder is the empty path.

use std::collections::{BTreeSet, HashSet};

/// Joins two paths and resolves `.` and `..`. A result above the package starts with `..`.
pub fn join(base: &str, path: &str) -> String {
    let mut joined = String::new();
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if !["", ".."].contains(&file_name(&joined)) => {
                joined.truncate(folder(&joined).len())
            }
            _ => joined.extend([if joined.is_empty() { "" } else { "/" }, part]),
        }
    }
    joined
}

/// The path that leads from the folder `from` to `to`. Neither starts with `..`.
pub fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| Vec::from_iter(path.split_terminator('/')));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

pub fn is_outside(path: &str) -> bool {
    path.split('/').next() == Some("..")
}

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The rest of `path`, if it is below `folder`.
pub fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    match folder {
        "" => Some(path),
        _ => path.strip_prefix(folder)?.strip_prefix('/'),
    }
}

/// The folders that contain `path`, from the nearest to the package itself.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

pub const KPTFILE: &str = "Kptfile";
pub const KUSTOMIZATION_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_yaml(path: &str) -> bool {
    path.ends_with(".yaml") || path.ends_with(".yml")
}

/// The Secrets and keys in such a file are examples.
pub fn is_documentation(path: &str) -> bool {
    [".md", ".rst", ".adoc"].iter().any(|ending| path.ends_with(ending))
}

pub fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATION_NAMES.contains(&file_name(path))
}

/// The folders in which one of `files` is a kustomization.
pub fn kustomized_folders<'f>(files: &BTreeSet<&'f str>) -> HashSet<&'f str> {
    files.iter().filter(|file| is_kustomization(file)).map(|file| folder(file)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_resolves_dots_and_keeps_what_leaves_the_package() {
        assert_eq!(join("a/b", "../c/./d/"), "a/c/d");
        assert_eq!(join("a", "../../b"), "../b");
        assert_eq!(join("", "."), "");
        assert_eq!(
            [join("a", ""), join("", "a"), join("a/", "b"), join("a", "b")],
            ["a", "a", "a/b", "a/b"]
        );
    }

    #[test]
    fn below_compares_whole_names() {
        assert_eq!(below("apps/a.yaml", "apps"), Some("a.yaml"));
        assert_eq!(below("apps-old/a.yaml", "apps"), None);
        assert_eq!(ancestors("a/b/c").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
