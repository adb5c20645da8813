//! Reads one folder's own files. It does not follow links.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use anyhow::{Context, Result, bail};

use super::ignore::Ignore;
use super::{recognise, text};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;

pub(super) const TEMPORARY_ENDING: &str = ".bootstrap-cluster-tmp";

const KRMIGNORE: &str = ".krmignore";

pub struct File {
    pub path: String,
    pub text: String,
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
    /// A warning for each of those that has the name of a manifest, and is not text.
    pub not_text: Vec<Diagnostic>,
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
        let entries = match list(&on_disk) {
            Err(_) if inherited.is_none() => return Ok(Contents::default()),
            listed => {
                listed.with_context(|| format!("cannot read the folder {}", on_disk.display()))?
            }
        };

        // As with kpt, each package has its own .krmignore.
        let mut contents = Contents::default();
        let mut rules = inherited;
        let has =
            |wanted: &str| entries.iter().any(|(name, kind)| name == wanted && kind.is_file());
        if rules.is_some() && (folder.is_empty() || has(path::KPTFILE)) {
            let bytes = if has(KRMIGNORE) {
                self.bytes_of(&path::join(&folder, KRMIGNORE))?
            } else {
                Vec::new()
            };
            let own = Arc::new(Ignore::parse(&folder, &text::decode(&bytes).unwrap_or_default()));
            contents.ignore = Some((folder.clone(), Arc::clone(&own)));
            rules = Some(own);
        }

        for (name, kind) in &entries {
            let file = path::join(&folder, name);
            let rules = rules.as_ref().filter(|rules| !rules.covers(&file, kind.is_dir()));
            if kind.is_dir() {
                if name != ".git" {
                    contents.subfolders.push((file, rules.cloned()));
                }
            } else if may_be_krm(name) && kind.is_file() && rules.is_some() {
                self.read_file(file, &mut contents)?;
            } else {
                contents.unread.push(file);
            }
        }
        Ok(contents)
    }

    fn read_file(&self, file: String, contents: &mut Contents) -> Result<()> {
        let bytes = self.bytes_of(&file)?;
        match text::decode(&bytes) {
            Ok(text) => contents.files.push(File { path: file, text: text.into_owned() }),
            Err(cause) if recognise::is_config(&String::from_utf8_lossy(&bytes)) => {
                bail!("{file} {cause}; save it as UTF-8")
            }
            Err(cause) => {
                if path::is_yaml(&file) {
                    let remedy = "the file is skipped; save it as UTF-8, or list it in .krmignore";
                    contents.not_text.push(
                        Diagnostic::new(Code::SKIPPED_FILE, format!("this file {cause}"), remedy)
                            .in_file(&file),
                    );
                }
                contents.unread.push(file);
            }
        }
        Ok(())
    }

    fn bytes_of(&self, file: &str) -> Result<Vec<u8>> {
        let on_disk = self.root.join(file);
        let room = text::MAX_BYTES.saturating_sub(self.bytes.load(Ordering::Relaxed));
        let bytes = fs::File::open(&on_disk)
            .and_then(|source| text::read_up_to(source, room))
            .with_context(|| format!("cannot read {}", on_disk.display()))?;
        let Some(bytes) = bytes else {
            bail!(
                "with {file}, the package {}; split it, or list large files in .krmignore",
                text::TOO_LARGE
            );
        };
        self.bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes)
    }
}

/// The entries of a folder whose names are text.
fn list(folder: &Path) -> io::Result<Vec<(String, fs::FileType)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if let Ok(name) = entry.file_name().into_string() {
            entries.push((name, entry.file_type()?));
        }
    }
    Ok(entries)
}
