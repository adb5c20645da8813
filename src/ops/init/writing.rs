//! Writes and renders a new package, and takes all of it away again if that fails.

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result};

use super::files::{self, Contents};
use super::key;
use super::text::CONFIG;
use crate::diagnostic::{Diagnostic, has_error};
use crate::ops::secret::file_for_new;
use crate::ops::{Context, render, seal};
use crate::secrets::{Audience, SecretFile};
use crate::workspace::Workspace;

pub struct Written {
    pub key_file: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
}

/// `existing` is the nearest folder that was there before.
pub fn write_or_undo(
    contents: &Contents<'_>,
    recipient: Option<&str>,
    existing: &Path,
    context: &Context,
) -> Result<Written> {
    let mut created = Vec::new();
    let result = write(contents, recipient, &mut created, context);
    if !result.as_ref().is_ok_and(|written| !has_error(&written.diagnostics)) {
        // Nothing that stays has been sealed to a key that is among them.
        for file in created {
            _ = fs::remove_file(&file);
            let file = path::absolute(file)?;
            let folders = file
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(existing) && *folder != existing);
            _ = folders.into_iter().try_for_each(fs::remove_dir);
        }
    }
    result
}

fn write(
    contents: &Contents<'_>,
    recipient: Option<&str>,
    created: &mut Vec<PathBuf>,
    context: &Context,
) -> Result<Written> {
    let Contents { options, origin, hub, .. } = *contents;
    let (recipients, key_file) = match (hub, recipient) {
        (Some(hub), _) => (hub.recipients.clone(), None),
        (None, Some(recipient)) => (vec![recipient.to_owned()], None),
        (None, None) if contents.adopted_root().is_some() => (Vec::new(), None),
        (None, None) => key::create(&options.cluster, origin, created, context)
            .map(|(recipient, file)| (vec![recipient], Some(file)))?,
    };
    for (name, text) in files::all(contents, &recipients.join(", ")) {
        create(options.dir.join(name), &text, created)?;
    }
    // Flux fails on a missing folder, and Git keeps no empty one.
    if let Some(folder) = files::synced_folder(contents).filter(|folder| !folder.exists()) {
        create(folder.join(".gitkeep"), "", created)?;
    }

    let mut diagnostics = render(contents, &recipients, created, context)?;
    if let Some(hub) = hub
        && !has_error(&diagnostics)
    {
        diagnostics.extend(hub.add_package(origin, context)?);
    }
    diagnostics.retain(|each| !each.is_note() || contents.adoption.is_some());
    Ok(Written { key_file, diagnostics })
}

fn create(path: PathBuf, text: &str, created: &mut Vec<PathBuf>) -> Result<()> {
    let failure = || format!("cannot create {}; choose a new folder", path.display());
    path.parent().map(fs::create_dir_all).transpose().with_context(failure)?;
    let mut file = File::create_new(&path).with_context(failure)?;
    created.push(path);
    Ok(file.write_all(text.as_bytes())?)
}

fn render(
    contents: &Contents<'_>,
    recipients: &[String],
    created: &mut Vec<PathBuf>,
    context: &Context,
) -> Result<Vec<Diagnostic>> {
    let dir = &contents.options.dir;
    let secrets = match files::secrets(contents) {
        Ok(secrets) => secrets,
        Err(error) => return Ok(vec![error]),
    };
    if !contents.options.host().has_files {
        let secrets = Vec::from_iter(secrets.into_iter().map(SecretFile::from));
        return Ok(seal::add(&dir.join(CONFIG), &secrets, Vec::new(), context)?.diagnostics);
    }
    let mut keyring = context.users_keyring();
    for secret in secrets {
        let file = file_for_new(secret.name());
        match secret.seal(
            &file,
            &Audience { recipients, is_secret_source: true },
            &mut keyring,
            SystemTime::now(),
        ) {
            Ok(text) => create(dir.join(file), &text, created)?,
            Err(error) => return Ok(vec![error]),
        }
    }
    let report = render::write(&mut Workspace::open(dir)?, dir, &keyring, context)?;
    for package in &report.packages {
        created.extend(
            package
                .edits
                .iter()
                .filter(|edit| edit.old.is_none())
                .map(|edit| package.root.join(&edit.path)),
        );
    }
    Ok(report.diagnostics)
}
