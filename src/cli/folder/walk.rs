//! Reads one folder's own files. It does not follow links.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, anyhow};
use rayon::prelude::*;

use super::ignore::Ignore;
use super::recognise;
use crate::cli::text;
use crate::krm::path;

pub(super) const TEMPORARY_ENDING: &str = ".bootstrap-cluster-tmp";
/// Room for most manifests, which saves asking for each file's size.
const USUAL_SIZE: u64 = 8 << 10;

pub struct File {
    pub path: String,
    pub text: String,
    pub(super) may_have_config: bool,
}

impl File {
    pub(super) fn new(path: String, text: String) -> File {
        File { may_have_config: recognise::may_have_config(&text), path, text }
    }
}

pub struct Walker<'r> {
    pub root: &'r Path,
    /// How much has been read.
    pub bytes: AtomicU64,
}

/// A folder with the rules that it inherits, or `None` if it is ignored.
pub type Subfolder = (String, Option<Arc<Ignore>>);

#[derive(Default)]
pub struct Contents {
    /// Those that may have manifests.
    pub files: Vec<File>,
    pub unread: Vec<String>,
    pub subfolders: Vec<Subfolder>,
    /// Set for the folder of a package.
    pub ignore: Option<(String, Arc<Ignore>)>,
}

fn may_be_krm(name: &str) -> bool {
    name == path::KPTFILE
        || path::is_yaml(name)
        || path::is_kustomization(name)
        || name.ends_with(".json")
}

impl Walker<'_> {
    pub fn read(&self, (folder, inherited): Subfolder) -> Result<Contents> {
        let on_disk = self.root.join(&folder);
        let list = || -> std::io::Result<Vec<(String, fs::FileType)>> {
            let mut entries = Vec::new();
            for entry in fs::read_dir(&on_disk)? {
                let entry = entry?;
                entries.extend(entry.file_name().into_string().ok().zip(Some(entry.file_type()?)));
            }
            Ok(entries)
        };
        let entries = match list() {
            Err(_) if inherited.is_none() => return Ok(Contents::default()),
            listed => {
                listed.with_context(|| format!("cannot read the folder {}", on_disk.display()))?
            }
        };

        // As with kpt, each package has its own .krmignore.
        let has =
            |wanted: &str| entries.iter().any(|(name, kind)| name == wanted && kind.is_file());
        let own = match (
            inherited.is_some() && (folder.is_empty() || has(path::KPTFILE)),
            has(".krmignore"),
        ) {
            (true, true) => Some(Arc::new(Ignore::parse(
                &folder,
                &self.text_of(&path::join(&folder, ".krmignore"))?.unwrap_or_default(),
            ))),
            (true, false) => Some(Arc::default()),
            (false, _) => None,
        };
        let (mut wanted, mut contents) = (Vec::new(), Contents::default());
        for (name, kind) in &entries {
            let file = path::join(&folder, name);
            let ignore = own
                .as_ref()
                .or(inherited.as_ref())
                .filter(|ignore| !ignore.covers(&file, kind.is_dir()));
            match kind.is_dir() {
                true => {
                    contents.subfolders.extend((name != ".git").then(|| (file, ignore.cloned())))
                }
                false if may_be_krm(name) && kind.is_file() && ignore.is_some() => {
                    wanted.push(file)
                }
                false => contents.unread.push(file),
            }
        }
        let read = |file: String| -> Result<Result<File, String>> {
            Ok(match self.text_of(&file)? {
                Some(text) => Ok(File::new(file, text)),
                None => Err(file),
            })
        };
        for result in wanted.into_par_iter().map(read).collect::<Vec<_>>() {
            match result? {
                Ok(file) => contents.files.push(file),
                Err(not_text) => contents.unread.push(not_text),
            }
        }
        Ok(Contents { ignore: own.map(|own| (folder, own)), ..contents })
    }

    /// `None` if the file is not text, and so is not one of ours.
    fn text_of(&self, file: &str) -> Result<Option<String>> {
        let (on_disk, room) = (
            self.root.join(file),
            text::MAX_BYTES.saturating_sub(self.bytes.load(Ordering::Relaxed)),
        );
        let bytes = fs::File::open(&on_disk)
            .and_then(|source| text::read_up_to(source, room, USUAL_SIZE.min(room)))
            .with_context(|| format!("cannot read {}", on_disk.display()))?
            .ok_or_else(|| {
                anyhow!(
                    "with {file}, the package {}; split it, or list large files in .krmignore",
                    text::TOO_LARGE
                )
            })?;
        self.bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        let looks_like_config =
            || recognise::is_config(&String::from_utf8_lossy(&bytes).replace('\0', ""));
        match text::decode(&bytes) {
            Err(cause) if looks_like_config() => Err(anyhow!("{file} {cause}; save it as UTF-8")),
            decoded => Ok(decoded.ok().map(String::from)),
        }
    }
}
