//! The user's editor, on a file that only they can read.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Linux keeps its files in memory.
const MEMORY: &str = "/dev/shm";

/// The shell splits the editor's command, and removes the folder if the user interrupts it.
const SCRIPT: &str = r#"trap 'rm -rf "$TMPDIR"; exit 1' HUP INT TERM; eval "$1" '"$2"'"#;

/// The folder is removed when this is dropped.
pub struct Editor {
    folder: TempDir,
    file: PathBuf,
}

impl Editor {
    /// The file has this name, from which an editor knows its syntax.
    pub fn new(name: &str) -> Result<Editor> {
        let parent = if Path::new(MEMORY).is_dir() { MEMORY.into() } else { env::temp_dir() };
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder
            .tempdir_in(&parent)
            .with_context(|| format!("cannot create a folder in {}", parent.display()))?;
        Ok(Editor { file: folder.path().join(name), folder })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn write(&self, text: &str) -> Result<()> {
        fs::write(&self.file, text).context("cannot write the file for the editor")
    }

    /// Removes the file and the editor's backups now, since an interrupt would skip the drop.
    pub fn clear(&self) -> Result<()> {
        for entry in fs::read_dir(self.folder.path())? {
            let path = entry?.path();
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        Ok(())
    }

    /// Returns when the user has closed it.
    pub fn open(&self) -> Result<()> {
        let named = ["SOPS_EDITOR", "VISUAL", "EDITOR"]
            .into_iter()
            .find_map(|name| env::var(name).ok().filter(|value| !value.is_empty()));
        let editor = named.unwrap_or("vi".to_owned());
        let status = self.shell(&editor).status().context("cannot run sh")?;
        ensure!(
            status.success(),
            "`{editor}` failed, so nothing was changed; set EDITOR to your editor"
        );
        Ok(())
    }

    /// Runs `command` with the file as its last argument, and the folder for its temporary files.
    pub(super) fn shell(&self, command: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.args(["-c", SCRIPT, "sh", command]).arg(&self.file).env("TMPDIR", self.folder.path());
        shell
    }
}
