//! The changes to a package's items, as changes to its files.

use std::collections::BTreeMap;

use diffy::DiffOptions;

use super::scan::Folder;
use super::walk::File;
use crate::krm::{Change, path};
use crate::package::{Changes, NewItem, Package, WriteOrder};

pub struct Edit {
    /// Relative to the package.
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub order: WriteOrder,
    has_secret: bool,
}

pub fn edits(folder: &Folder, package: &Package<'_>, changes: &Changes) -> Vec<Edit> {
    let mut touched: BTreeMap<&str, Vec<&NewItem>> = BTreeMap::new();
    for (item, change) in package.items.iter().zip(&changes.existing) {
        if !matches!(change, Change::Keep) {
            touched.entry(&item.path).or_default();
        }
        if let Change::Replace(new) = change {
            touched.entry(&new.path).or_default().push(new);
        }
    }
    for new in &changes.added {
        touched.entry(&new.path).or_default().push(new);
    }

    let edit = |(file, new): (&str, Vec<&NewItem>)| {
        let old = folder.file(file).map(|old| old.text.as_str());
        let kept = package
            .in_file(file)
            .filter(|(position, _)| matches!(changes.existing[*position], Change::Keep));
        let mut documents: Vec<(usize, &str)> =
            kept.map(|(_, item)| (item.index, item.text)).collect();
        documents.extend(new.iter().map(|item| (item.index, item.text.as_str())));
        let is_removed = documents.is_empty();
        let order = new.iter().map(|item| item.order).min();
        // A comment next to a secret source may contain its values.
        if let Some(old) = old
            && order != Some(WriteOrder::SecretSource)
        {
            documents.splice(
                ..0,
                comments_between(old, package.in_file(file).map(|(_, item)| item.text)),
            );
        }
        documents.sort_by_key(|(index, _)| *index);
        // The text of a document in flow style ends at its bracket.
        let with_line_end = |(_, text): (usize, &str)| {
            [text, if text.ends_with('\n') { "" } else { "\n" }].concat()
        };
        let texts: Vec<String> = documents.into_iter().map(with_line_end).collect();
        Edit {
            path: file.to_owned(),
            old: old.map(str::to_owned),
            new: (!is_removed).then(|| texts.join("---\n")),
            order: order.unwrap_or(if is_removed {
                WriteOrder::Removal
            } else {
                WriteOrder::Other
            }),
            has_secret: new.iter().any(|item| item.is_secret)
                || package.in_file(file).any(|(_, item)| item.is_secret())
                || old.is_some_and(|old| old.contains("secretGenerator")),
        }
    };
    let mut edits =
        BTreeMap::from_iter(touched.into_iter().map(edit).map(|edit| (edit.path.clone(), edit)));
    for (file, on_disk) in &folder.on_disk {
        edits
            .entry(file.clone())
            .or_insert_with(|| as_staged(file, folder, package))
            .old
            .clone_from(on_disk);
    }
    edits.into_values().filter(|edit| edit.old != edit.new).collect()
}

fn as_staged(file: &str, folder: &Folder, package: &Package<'_>) -> Edit {
    let new = folder.file(file).map(|staged| staged.text.clone());
    let has_secret = package.in_file(file).any(|(_, item)| item.is_secret());
    let order = match &new {
        None => WriteOrder::Removal,
        Some(_) if has_secret => WriteOrder::SecretSource,
        Some(_) => WriteOrder::Other,
    };
    Edit { path: file.to_owned(), old: None, new, order, has_secret }
}

/// The parts of `text` that have only comments, each with the index of the document after it.
/// `documents` are slices of `text`.
fn comments_between<'t>(
    text: &'t str,
    documents: impl Iterator<Item = &'t str>,
) -> Vec<(usize, &'t str)> {
    let mut gaps = Vec::new();
    let mut end = 0;
    for document in documents {
        let start = document.as_ptr().addr() - text.as_ptr().addr();
        gaps.push(&text[end..start]);
        end = start + document.len();
    }
    gaps.push(&text[end..]);
    let comments = |(index, gap): (usize, &'t str)| {
        let first = gap.find('#')?;
        let last = gap.rfind('#')?;
        Some((index, &gap[first..=last + gap[last..].find('\n')?]))
    };
    gaps.into_iter().enumerate().filter_map(comments).collect()
}

impl Folder {
    /// Makes the folder look as if these edits had been written. Each comes with its package's folder.
    pub fn overlay<'e>(&mut self, edits: impl Iterator<Item = (&'e str, &'e Edit)>) {
        let mut texts: BTreeMap<String, &Option<String>> =
            edits.map(|(inner, edit)| (path::join(inner, &edit.path), &edit.new)).collect();
        texts.retain(|file, _| !self.would_ignore(file));
        if !texts.is_empty() {
            self.on_disk.retain(|file, _| !texts.contains_key(file));
            self.files.retain(|file| !texts.contains_key(&file.path));
            self.files.extend(
                texts
                    .into_iter()
                    .filter_map(|(path, text)| Some(File { path, text: text.clone()? })),
            );
            self.files.sort_by(|a, b| a.path.cmp(&b.path));
        }
    }
}

impl Edit {
    /// By how many bytes the file grows.
    pub fn growth(&self) -> i64 {
        let [old, new] =
            [&self.old, &self.new].map(|text| text.as_ref().map_or(0, String::len) as i64);
        new - old
    }

    pub fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "update",
        }
    }

    /// A unified diff. A file with a Secret is only named, since its old text may be in clear.
    pub fn difference(&self, file: &str) -> String {
        if self.has_secret {
            return format!("Would {} {}, whose Secret is not shown\n", self.verb(), file);
        }
        let side = |prefix: &str, exists: bool| {
            if exists { format!("{prefix}/{file}") } else { "/dev/null".to_owned() }
        };
        DiffOptions::new()
            .set_original_filename(side("a", self.old.is_some()))
            .set_modified_filename(side("b", self.new.is_some()))
            .create_patch(
                self.old.as_deref().unwrap_or_default(),
                self.new.as_deref().unwrap_or_default(),
            )
            .to_string()
    }
}
