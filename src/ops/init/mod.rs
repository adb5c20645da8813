//! `init DIR --cluster NAME`: writes and renders a first package. It overwrites nothing.

mod adopted_config;
mod adoption;
mod blueprint;
mod files;
mod options;
mod origin;
mod text;

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use self::files::Contents;
use super::context::Context;
use super::{render, seal};
use crate::config::rules;
use crate::diagnostic::{Diagnostic, Problem, has_error};
use crate::layout;
use crate::package::BLUEPRINT_NAME;
use crate::plan::key::generate_key;
use crate::workspace::{Locator, Workspace};

pub use self::blueprint::{DEFAULT_IMAGE, VARIANT};
pub use self::options::{Options, Runner};
pub use self::origin::Origin;
pub use self::text::{CONFIG, GIT_SECRET, OCI_TAG};

/// With an error among `diagnostics`, nothing has been created.
pub struct Report {
    pub origin: Origin,
    /// The private key, if `init` has made one.
    pub key_file: Option<String>,
    pub adopted: Option<Adopted>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What the config has taken from the repository's own definition of Flux.
pub struct Adopted {
    pub from: String,
    /// Whether the definition has the root too, so that the package needs no key or login of its own.
    pub has_root: bool,
    /// The environment variables that `apply` will read.
    pub variables: Vec<&'static str>,
    /// Why the first charts are only comments.
    pub chart_errors: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    let invalid =
        |flag: &'static str| move |Problem { cause, remedy }| anyhow!("{flag}: {cause}; {remedy}");
    rules::cluster_name(&options.cluster).map_err(invalid("--cluster"))?;
    let recipient = options
        .recipient
        .as_deref()
        .map(rules::recipient)
        .transpose()
        .map_err(invalid("--recipient"))?;
    if !options.host().has_files && options.delivery().has_step_folders {
        bail!("kustomize writes no folders; use `--delivery inline`, or `--host render`");
    }
    if options.runner == Runner::Porch && !options.delivery().has_hub {
        bail!("Porch runs on a hub; use `--delivery inline` or `folders`");
    }
    ensure!(
        options.image.is_none() || options.runner != Runner::Render,
        "`render` runs no image; add `--host kpt`, `kustomize` or `porch`"
    );
    ensure!(
        options.directory.is_none() || options.runner == Runner::Porch,
        "--directory is that of a Porch Repository; add `--host porch`"
    );
    ensure!(
        options
            .image
            .as_ref()
            .is_none_or(|image| !image.is_empty() && !image.contains(char::is_whitespace)),
        "--image: invalid name; write it like `registry.example.com/bootstrap-cluster:v1`"
    );
    ensure!(
        options.runner != Runner::Porch || options.cluster != BLUEPRINT_NAME,
        "--cluster: `{BLUEPRINT_NAME}` is a blueprint's placeholder; name a real cluster"
    );
    let dir = path::absolute(&options.dir)?;
    let existing = dir.ancestors().find(|folder| folder.exists()).unwrap_or(&dir);
    let origin = Origin::find(
        options,
        &existing.canonicalize()?,
        &dir.strip_prefix(existing)?.to_string_lossy(),
    )?;
    if existing == dir {
        let workspace = Workspace::open(&dir)?;
        ensure!(
            workspace.packages.is_empty() && workspace.plugins.is_empty(),
            "{} has a config already, or is inside a package; add the cluster to that config, or choose a new folder",
            options.dir.display()
        );
    }

    let locator = Locator::new(None);
    let inside = locator
        .rendered_around(existing)
        .and_then(|package| dir.join(CONFIG).strip_prefix(package).ok().map(Path::to_owned));
    let is_synced =
        |file: &str| layout::is_profile_file(file) || layout::cluster_of_file(file).is_some();
    ensure!(
        !inside.is_some_and(|file| is_synced(&file.to_string_lossy())),
        "{} is inside a folder that a cluster syncs; choose another",
        options.dir.display()
    );

    let adoption = origin
        .checkout
        .as_deref()
        .filter(|_| options.runner != Runner::Porch)
        .and_then(|root| adoption::find(root, options));
    if let Some(adoption) = adoption.as_ref().filter(|_| options.runner != Runner::Render) {
        bail!(
            "the repository defines this cluster's Flux in {}, and this host shows a function nothing outside its package; use `--host render`",
            adoption.from
        );
    }

    let mut contents =
        Contents { options, origin: &origin, adoption: adoption.as_ref(), has_charts: true };
    let mut written = write_or_undo(&contents, recipient.as_deref(), existing, context)?;
    let mut chart_errors = Vec::new();
    if has_error(&written.diagnostics)
        && adoption.as_ref().is_some_and(|each| !each.charts.is_empty())
    {
        // A chart may need values that only the user has.
        contents.has_charts = false;
        chart_errors = written.diagnostics;
        written = write_or_undo(&contents, recipient.as_deref(), existing, context)?;
    }
    let adopted = adoption.map(|adoption| Adopted {
        has_root: adoption.root.is_some(),
        variables: adopted_config::variables(&adoption),
        chart_errors,
        from: adoption.from,
    });
    Ok(Report { origin, key_file: written.key_file, adopted, diagnostics: written.diagnostics })
}

struct Written {
    key_file: Option<String>,
    diagnostics: Vec<Diagnostic>,
}

/// `existing` is the nearest folder that was there before.
fn write_or_undo(
    contents: &Contents<'_>,
    recipient: Option<&str>,
    existing: &Path,
    context: &Context,
) -> Result<Written> {
    let mut created = Vec::new();
    let result = write(contents, recipient, &mut created, context);
    if !result.as_ref().is_ok_and(|written| !has_error(&written.diagnostics)) {
        // Nothing has been sealed to a key that is among them.
        for file in created {
            _ = fs::remove_file(file);
        }
        let dir = path::absolute(&contents.options.dir)?;
        _ = dir.ancestors().take_while(|folder| *folder != existing).try_for_each(fs::remove_dir);
    }
    result
}

fn write(
    contents: &Contents<'_>,
    recipient: Option<&str>,
    created: &mut Vec<PathBuf>,
    context: &Context,
) -> Result<Written> {
    let Contents { options, origin, .. } = *contents;
    let (recipient, key_file) = match recipient {
        Some(recipient) => (recipient.to_owned(), None),
        None if contents.adopted_root().is_some() => (String::new(), None),
        None => create_key(&options.cluster, origin, created, context)
            .map(|(recipient, file)| (recipient, Some(file)))?,
    };
    fs::create_dir_all(&options.dir)
        .with_context(|| format!("cannot create {}", options.dir.display()))?;
    let files = files::all(contents, &recipient)
        .into_iter()
        .map(|(name, text)| (options.dir.join(name), text));
    // Flux fails on a missing folder, and Git keeps no empty one.
    let marker = files::synced_folder(contents)
        .filter(|folder| !folder.exists())
        .map(|folder| (folder.join(".gitkeep"), String::new()));
    for (path, text) in files.chain(marker) {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = File::create_new(&path)
            .with_context(|| format!("cannot create {}; choose a new folder", path.display()))?;
        created.push(path);
        file.write_all(text.as_bytes())?;
    }
    let mut diagnostics = if options.host().has_files {
        render::run(&render::Options { dir: options.dir.clone(), is_check: false }, context)?
            .diagnostics
    } else {
        seal::run(
            &seal::Options { config: options.dir.join(CONFIG), secret_files: Vec::new() },
            context,
        )?
        .diagnostics
    };
    diagnostics.retain(|each| !each.is_note());
    Ok(Written { key_file, diagnostics })
}

/// Returns the public key and the private key's file.
fn create_key(
    cluster: &str,
    origin: &Origin,
    created: &mut Vec<PathBuf>,
    context: &Context,
) -> Result<(String, String)> {
    let folder =
        context.key_folder().context("there is no home folder for a new key; give --recipient")?;
    let real = folder.ancestors().find_map(|outer| outer.canonicalize().ok());
    let is_inside = real
        .zip(origin.checkout.as_ref())
        .is_some_and(|(real, checkout)| real.starts_with(checkout));
    ensure!(
        !is_inside,
        "a new key would be inside the repository, in {}; set XDG_CONFIG_HOME, or give --recipient",
        folder.display()
    );
    let (private, public) = generate_key();
    let path = folder.join(format!("{cluster}-{}.agekey", &public[public.len() - 8..]));
    let mut file = create_private(&folder, &path)
        .with_context(|| format!("cannot create {}", path.display()))?;
    created.push(path.clone());
    file.write_all(
        &[format!("# public key: {public}\n").as_bytes(), private.expose(), b"\n"].concat(),
    )?;
    file.sync_all()?;
    Ok((public, path.display().to_string()))
}

fn create_private(folder: &Path, file: &Path) -> std::io::Result<File> {
    fs::create_dir_all(folder)?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(file)
}
