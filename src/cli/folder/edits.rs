//! The changes to a package's items, as changes to its files.

use std::collections::BTreeMap;

use diffy::DiffOptions;

use super::scan::Folder;
use crate::krm::{Changes, Fate, NewItem, Package, Urgency, path};

pub struct Edit<'f> {
    /// From the folder that is rendered.
    pub path: String,
    pub old: Option<&'f str>,
    pub new: Option<String>,
    pub(super) urgency: Urgency,
    has_secret: bool,
}

/// `root` is where `package` lies in `folder`.
pub fn edits<'f>(
    folder: &'f Folder,
    root: &str,
    package: &Package<'_>,
    changes: &Changes,
) -> Vec<Edit<'f>> {
    let mut touched: BTreeMap<&str, Vec<&NewItem>> = BTreeMap::new();
    for (item, fate) in package.items.iter().zip(&changes.fates) {
        if !matches!(fate, Fate::Keep) {
            touched.entry(&item.path).or_default();
        }
        if let Fate::Replace(new) = fate {
            touched.entry(&new.path).or_default().push(new);
        }
    }
    changes.added.iter().for_each(|new| touched.entry(&new.path).or_default().push(new));

    let edit = |(file, new): (&str, Vec<&NewItem>)| {
        let kept = package
            .in_file(file)
            .filter(|(position, _)| matches!(changes.fates[*position], Fate::Keep));
        let mut documents: Vec<(usize, &str)> =
            kept.map(|(_, item)| (item.index, item.0.text)).collect();
        documents.extend(new.iter().map(|item| (item.index, item.text.as_str())));
        documents.sort_by_key(|(index, _)| *index);
        let texts: Vec<&str> = documents.into_iter().map(|(_, text)| text).collect();
        let path = path::join(root, file);
        Edit {
            old: folder.file(&path).map(|old| old.text.as_str()),
            new: (!texts.is_empty()).then(|| texts.join("---\n")),
            path,
            urgency: match new.iter().map(|item| item.urgency).min() {
                None if texts.is_empty() => Urgency::Removal,
                urgency => urgency.unwrap_or(Urgency::Ordinary),
            },
            has_secret: new.iter().any(|item| item.is_secret)
                || package.in_file(file).any(|(_, item)| item.is_secret()),
        }
    };
    touched.into_iter().map(edit).filter(|edit| edit.old != edit.new.as_deref()).collect()
}

impl Edit<'_> {
    pub fn verb(&self) -> &'static str {
        match (self.old, &self.new) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "update",
        }
    }

    /// A unified diff. A file with a Secret is only named: its old text may be in clear.
    pub fn difference(&self) -> String {
        if self.has_secret {
            return format!("Would {} {}, whose Secret is not shown\n", self.verb(), self.path);
        }
        let side = |prefix: &str, exists: bool| {
            if exists { format!("{prefix}/{}", self.path) } else { "/dev/null".to_owned() }
        };
        DiffOptions::new()
            .set_original_filename(side("a", self.old.is_some()))
            .set_modified_filename(side("b", self.new.is_some()))
            .create_patch(self.old.unwrap_or_default(), self.new.as_deref().unwrap_or_default())
            .to_string()
    }
}
