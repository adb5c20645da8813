//! `init DIR --cluster NAME`: writes and renders a first package. It overwrites nothing.

mod files;
mod options;
mod origin;

use std::fs::{self, File};
use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use self::options::Host;
pub use self::options::Options;
use self::origin::Origin;
use super::console::{Console, Exit};
use super::folder::{Locator, Workspace};
use super::{render, seal};
use crate::config::rules;
use crate::diagnostic::Problem;
use crate::layout;
use crate::plan::key::generate_key;

pub fn run(options: &Options, console: &mut Console<'_>) -> Result<Exit> {
    let invalid =
        |flag: &'static str| move |Problem { cause, remedy }| anyhow!("{flag}: {cause}; {remedy}");
    rules::cluster_name(&options.cluster).map_err(invalid("--cluster"))?;
    let recipient = options
        .recipient
        .as_deref()
        .map(rules::recipient)
        .transpose()
        .map_err(invalid("--recipient"))?;
    if options.host == Host::Kustomize && options.delivery().has_step_folders {
        bail!("kustomize writes no folders; use `--delivery inline`, or `--host render`");
    }
    if options.host == Host::Porch && !options.delivery().has_hub {
        bail!("Porch runs on a hub; use `--delivery inline` or `folders`");
    }
    let dir = path::absolute(&options.dir)?;
    let existing = dir.ancestors().find(|folder| folder.exists()).unwrap_or(&dir);
    let origin = Origin::find(
        options,
        &existing.canonicalize()?,
        &dir.strip_prefix(existing)?.to_string_lossy(),
    )?;
    if existing == dir {
        ensure!(
            Workspace::open(&dir)?.packages.is_empty(),
            "{} has a config already, or is inside a package; add the cluster to that config, or choose a new folder",
            options.dir.display()
        );
    }

    let locator = Locator::new(None);
    let inside = locator
        .rendered_around(existing)
        .and_then(|package| dir.join(files::CONFIG).strip_prefix(package).ok().map(Path::to_owned));
    let is_synced =
        |file: &str| layout::is_profile_file(file) || layout::cluster_of_file(file).is_some();
    ensure!(
        !inside.is_some_and(|file| is_synced(&file.to_string_lossy())),
        "{} is inside a folder that a cluster syncs; choose another",
        options.dir.display()
    );

    let mut created = Vec::new();
    let result = write(options, &origin, recipient, &mut created, console);
    if !matches!(result, Ok(Exit::Success)) {
        // Nothing has been sealed to a key that is among them.
        created.iter().for_each(|file| _ = fs::remove_file(file));
        _ = dir.ancestors().take_while(|folder| *folder != existing).try_for_each(fs::remove_dir);
    }
    result
}

fn write(
    options: &Options,
    origin: &Origin,
    recipient: Option<String>,
    created: &mut Vec<PathBuf>,
    console: &mut Console<'_>,
) -> Result<Exit> {
    let (recipient, key_file) = match recipient {
        Some(recipient) => (recipient, None),
        None => create_key(&options.cluster, origin, created, console)
            .map(|(recipient, file)| (recipient, Some(file)))?,
    };
    fs::create_dir_all(&options.dir)
        .with_context(|| format!("cannot create {}", options.dir.display()))?;
    let files = files::all(options, origin, &recipient)
        .into_iter()
        .map(|(name, text)| (options.dir.join(name), text));
    // Flux fails on a missing folder, and Git keeps no empty one.
    let marker = files::synced_folder(options, origin)
        .filter(|folder| !folder.exists())
        .map(|folder| (folder.join(".gitkeep"), String::new()));
    for (path, text) in files.chain(marker) {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut file = File::create_new(&path)
            .with_context(|| format!("cannot create {}; choose a new folder", path.display()))?;
        created.push(path);
        file.write_all(text.as_bytes())?;
    }
    let mut output = Vec::new();
    let mut quiet = Console {
        stdin: console.stdin,
        stdout: &mut output,
        stderr: console.stderr,
        owns_process: console.owns_process,
    };
    let code = match options.host {
        Host::Kustomize => seal::run(&options.dir.join(files::CONFIG), &[], &mut quiet)?,
        _ => render::run(&options.dir, false, false, &mut quiet)?,
    };
    if code != Exit::Success {
        return Ok(code);
    }
    created.clear();
    let config = options.dir.join(files::CONFIG);
    let mut lines = vec![format!(
        "Created {} for the cluster {}, which will follow {} of {}.",
        config.display(),
        options.cluster,
        origin.branch.as_deref().unwrap_or(files::OCI_TAG),
        origin.url
    )];
    lines.extend(origin.was_ssh.then(|| {
        "That address is derived from the one for SSH, which would need a key. Check it.".to_owned()
    }));
    lines.extend(
        origin
            .url
            .starts_with("http://")
            .then(|| "That address has no TLS, so a token would travel in clear.".to_owned()),
    );
    lines.extend(origin.default_branch.iter().map(|default| {
        format!("If you will merge this branch, set `fleet.branch` to {default} and render again.")
    }));
    lines.extend(
        key_file
            .iter()
            .map(|file| format!("The key that decrypts its secrets is in {file}. Back it up.")),
    );
    console.print_line(format!(
        "{}\n\n{}",
        lines.join("\n"),
        files::next_steps(options, origin, key_file.as_deref())
    ))?;
    Ok(code)
}

/// Returns the public key and the private key's file.
fn create_key(
    cluster: &str,
    origin: &Origin,
    created: &mut Vec<PathBuf>,
    console: &Console<'_>,
) -> Result<(String, String)> {
    let folder =
        console.key_folder().context("there is no home folder for a new key; give --recipient")?;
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
