//! Reads a folder's YAML and JSON files. It follows no link.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::ignore::Ignore;
use super::write::TEMPORARY_ENDING;
use crate::cli::text;
use crate::krm::path;

pub struct File {
    pub path: String,
    pub text: String,
}

#[derive(Default)]
pub struct Folder {
    pub(super) root: PathBuf,
    /// Sorted by path.
    pub(super) files: Vec<File>,
    /// All other files.
    pub(super) unread: Vec<String>,
    /// Temporary files of a run that was killed.
    pub(super) leftovers: Vec<String>,
    /// By the folder of the package that each belongs to.
    ignores: HashMap<String, Ignore>,
    bytes: u64,
}

fn may_be_krm(name: &str) -> bool {
    ["Kptfile", "Kustomization"].contains(&name)
        || [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending))
}

impl Folder {
    pub fn read(root: &Path) -> Result<Folder> {
        let mut folder = Folder { root: root.to_owned(), ..Folder::default() };
        folder.walk("", Some(&Ignore::default()))?;
        folder.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(folder)
    }

    pub(super) fn file(&self, path: &str) -> Option<&File> {
        let position = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        Some(&self.files[position])
    }

    /// `inherited` is `None` inside a folder that is ignored.
    fn walk(&mut self, folder: &str, inherited: Option<&Ignore>) -> Result<()> {
        let on_disk = self.root.join(folder);
        let list = || -> std::io::Result<Vec<(String, fs::FileType)>> {
            let mut entries = Vec::new();
            for entry in fs::read_dir(&on_disk)? {
                let entry = entry?;
                entries.extend(entry.file_name().into_string().ok().zip(Some(entry.file_type()?)));
            }
            Ok(entries)
        };
        let entries = match list() {
            Err(_) if inherited.is_none() => return Ok(()),
            listed => {
                listed.with_context(|| format!("cannot read the folder {}", on_disk.display()))?
            }
        };
        // As with kpt, each package has its own .krmignore.
        let has =
            |wanted: &str| entries.iter().any(|(name, kind)| name == wanted && kind.is_file());
        let own =
            match (inherited.is_some() && (folder.is_empty() || has("Kptfile")), has(".krmignore"))
            {
                (true, true) => Some(Ignore::parse(
                    folder,
                    &self.text_of(&path::join(folder, ".krmignore"))?.unwrap_or_default(),
                )),
                (true, false) => Some(Ignore::default()),
                (false, _) => None,
            };
        let ignore = own.as_ref().or(inherited);
        for (name, kind) in &entries {
            let file = path::join(folder, name);
            let ignore = ignore.filter(|ignore| !ignore.covers(&file, kind.is_dir()));
            if kind.is_dir() && name != ".git" {
                self.walk(&file, ignore)?;
            } else if name.ends_with(TEMPORARY_ENDING) {
                self.leftovers.push(file);
            } else if !kind.is_dir() {
                match if may_be_krm(name) && kind.is_file() && ignore.is_some() {
                    self.text_of(&file)?
                } else {
                    None
                } {
                    Some(text) => self.files.push(File { path: file, text }),
                    None => self.unread.push(file),
                }
            }
        }
        self.ignores.extend(own.map(|own| (folder.to_owned(), own)));
        Ok(())
    }

    /// Whether a file that is not there yet would be passed over.
    pub(super) fn would_ignore(&self, file: &str) -> bool {
        let covers = |entry: &str, is_folder: bool| {
            let ignore = path::ancestors(entry).find_map(|folder| self.ignores.get(folder));
            ignore.is_some_and(|ignore| ignore.covers(entry, is_folder))
        };
        covers(file, false)
            || path::ancestors(file).any(|folder| !folder.is_empty() && covers(folder, true))
    }

    /// `None` if the file is no text, and so none of ours.
    fn text_of(&mut self, file: &str) -> Result<Option<String>> {
        let on_disk = self.root.join(file);
        let read = || {
            let source = fs::File::open(&on_disk)?;
            let size = source.metadata()?.len();
            text::read_up_to(source, text::MOST_BYTES - self.bytes, size)
        };
        let bytes = read()
            .with_context(|| format!("cannot read {}", on_disk.display()))?
            .ok_or_else(|| {
                anyhow!(
                    "with {file}, the package {}; split it, or list large files in .krmignore",
                    text::TOO_LARGE
                )
            })?;
        self.bytes += bytes.len() as u64;
        let is_config = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains(crate::config::KIND);
        let looks_like_config = str::from_utf8(&bytes).is_err() && is_config(&bytes);
        match text::decode(bytes) {
            Err(cause) if looks_like_config => Err(anyhow!("{file} {cause}; save it as UTF-8")),
            decoded => Ok(decoded.ok()),
        }
    }
}
