//! The user's editor, on a file that only they can read.

use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

/// Linux keeps its files in memory.
const MEMORY: &str = "/dev/shm";

/// It removes the folder when its input closes, as that does however this process ends.
const JANITOR: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf "$1""#;

/// The folder is removed when this is dropped, or the process is killed.
pub struct Editor {
    folder: TempDir,
    file: PathBuf,
    _janitor: ChildStdin,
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
        let mut janitor = Command::new("sh");
        janitor
            .args(["-c", JANITOR, "sh"])
            .arg(folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let input = janitor
            .spawn()
            .ok()
            .and_then(|mut child| child.stdin.take())
            .context("cannot run sh")?;
        Ok(Editor { file: folder.path().join(name), folder, _janitor: input })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn write(&self, text: &str) -> Result<()> {
        fs::write(&self.file, text).context("cannot write the file for the editor")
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
        shell
            .args(["-c", &format!("{command} \"$1\""), "sh"])
            .arg(&self.file)
            .env("TMPDIR", self.folder.path());
        shell
    }
}
