//! A new key for a package, outside the checkout.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use super::origin::Origin;
use crate::ops::Context;
use crate::plan::key::generate_key;

/// Returns the public key and the private key's file.
pub fn create(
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
