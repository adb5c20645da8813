//! Writes a Secret that has been sealed, together with the render that follows from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result, ensure};

use super::source::Source;
use crate::diagnostic::{Code, Diagnostic, has_error, list_of};
use crate::krm::{ObjectExt, path};
use crate::layout::annotation;
use crate::ops::{Context, render, seal};
use crate::secrets::{self, Audience, Draft, Keyring, SecretFile};
use crate::workspace::{self, Workspace, text};
use crate::yaml;

/// With an error in the render's diagnostics, nothing has been written.
#[derive(Default)]
pub struct Report {
    /// The file that has the Secret now. `None` if it has not changed.
    pub sealed: Option<PathBuf>,
    pub render: render::Report,
}

/// A file as it was when the command started.
pub struct Stored {
    /// It is absolute.
    pub file: PathBuf,
    /// As the user would type it.
    pub shown: PathBuf,
    pub text: Option<String>,
}

impl Report {
    pub(super) fn of(diagnostics: Vec<Diagnostic>) -> Report {
        Report { sealed: None, render: render::Report { packages: Vec::new(), diagnostics } }
    }
}

impl Stored {
    pub fn read(file: PathBuf, shown: PathBuf) -> Result<Stored> {
        let text = file.exists().then(|| text::read_file(&file)).transpose()?;
        Ok(Stored { file, shown, text })
    }

    /// Writes only this file.
    pub fn replace(&self, text: &str) -> Result<()> {
        self.check_unchanged()?;
        let written = match self.text {
            Some(_) => workspace::replace_file(&self.file, text),
            None => fs::create_dir_all(self.file.parent().unwrap_or(&self.file))
                .and_then(|()| fs::write(&self.file, text)),
        };
        written.with_context(|| format!("cannot write {}", self.shown.display()))
    }

    /// Writes it with a render of the package in `folder`, which the user calls `dir`.
    pub fn render(
        &self,
        text: String,
        folder: &Path,
        dir: &Path,
        keyring: &Keyring,
        context: &Context,
    ) -> Result<Report> {
        let mut workspace = Workspace::open(folder)?;
        self.check_unchanged()?;
        let is_changed = self.text.as_ref() != Some(&text);
        workspace.stage(self.file.clone(), text);
        let mut render = render::write(&mut workspace, dir, keyring, context)?;
        for package in &mut render.packages {
            package.path = path::join(&dir.to_string_lossy(), &package.path);
        }
        let is_written = is_changed && !has_error(&render.diagnostics);
        Ok(Report { sealed: is_written.then(|| self.shown.clone()), render })
    }

    fn check_unchanged(&self) -> Result<()> {
        let now = Stored::read(self.file.clone(), self.shown.clone())?;
        ensure!(
            now.text == self.text,
            "{} has changed in the meantime; run this again",
            self.shown.display()
        );
        Ok(())
    }
}

impl Source {
    /// The folder as the user would type it, if they have named `dir`.
    pub fn shown(&self, dir: &Path) -> PathBuf {
        let shown = dir.join(&self.path);
        shown.strip_prefix(".").map_or(shown.clone(), Path::to_owned)
    }

    /// `None` if the config holds it.
    pub fn read(&self, dir: &Path) -> Result<Option<Stored>> {
        self.file
            .as_ref()
            .map(|file| Stored::read(self.folder.join(file), self.shown(dir).join(file)))
            .transpose()
    }

    pub fn store_in_config(&self, draft: Draft, dir: &Path, context: &Context) -> Result<Report> {
        ensure!(
            self.stored.as_ref().is_none_or(|stored| Draft::can_replace(&yaml::to_yaml(stored))),
            "only sops can keep this Secret's keys; seal the new one with sops, and pass its file to `bootstrap-cluster seal`"
        );
        let secret = SecretFile::from(draft);
        let mut report = seal::add(&dir.join(&self.path), &[secret], Vec::new(), context)?;
        Ok(Report { sealed: report.written.pop(), ..Report::of(report.diagnostics) })
    }

    /// The text of its file, sealed to those who can read the stored one, or else to its recipients.
    pub fn seal(
        &self,
        draft: &Draft,
        stored: &Stored,
        keyring: &mut Keyring,
    ) -> Result<String, Diagnostic> {
        let of_user = self
            .stored
            .as_ref()
            .filter(|secret| secret.is_sealed() && secret.annotation(annotation::SEALED).is_none());
        let own_recipients = of_user.map(|secret| {
            Vec::from_iter(secrets::recipients(secret).into_iter().map(str::to_owned))
        });
        let audience = Audience {
            recipients: own_recipients.as_ref().unwrap_or(&self.recipients),
            is_secret_source: of_user.is_none(),
        };
        draft.seal(&stored.shown.to_string_lossy(), &audience, keyring, SystemTime::now())
    }

    pub fn store(
        &self,
        text: String,
        stored: &Stored,
        dir: &Path,
        keyring: &Keyring,
        context: &Context,
    ) -> Result<Report> {
        let mut report =
            stored.render(text.clone(), &self.folder, &self.shown(dir), keyring, context)?;
        let diagnostics = &mut report.render.diagnostics;
        let mut errors = diagnostics.iter().filter(|each| each.is_error()).peekable();
        // Otherwise the first of two new secret sources could never be set.
        if !self.missing.is_empty()
            && errors.peek().is_some()
            && errors.all(|error| error.code == Some(Code::MISSING_INPUT))
        {
            stored.replace(&text)?;
            let note = format!(
                "Nothing else is rendered until you have set {} too.",
                list_of(&self.missing)
            );
            return Ok(Report {
                sealed: Some(stored.shown.clone()),
                ..Report::of(vec![Diagnostic::note(note)])
            });
        }
        if !self.is_named && self.stored.is_none() {
            diagnostics.push(Diagnostic::note(
                "No config names it yet. Write `{seal: NAME}` where it is needed, and render.",
            ));
        }
        Ok(report)
    }
}
