//! `init DIR --cluster NAME`: writes and renders a first package. It overwrites nothing.

mod adopted_config;
mod adoption;
mod blueprint;
mod files;
mod hub;
mod hub_config;
mod key;
mod options;
mod origin;
mod text;
mod writing;

use std::path::{self, Path};

use anyhow::{Result, anyhow, bail, ensure};

use self::files::Contents;
use self::writing::write_or_undo;
use super::context::Context;
use crate::config::rules;
use crate::diagnostic::{Diagnostic, FieldPath, abbreviate, has_error};
use crate::layout;
use crate::workspace::{Locator, Workspace};

pub use self::blueprint::{DEFAULT_IMAGE, VARIANT};
pub use self::hub::Hub;
pub use self::options::Login;
pub use self::options::{Options, Runner};
pub use self::origin::Origin;
pub use self::text::{CONFIG, GIT_SECRET, OCI_TAG};

/// With an error among `diagnostics`, nothing has been created.
pub struct Report {
    pub origin: Origin,
    /// The private key, if `init` has made one.
    pub key_file: Option<String>,
    pub adopted: Option<Adopted>,
    pub hub: Option<Hub>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What the config has taken from the repository's own definition of Flux.
pub struct Adopted {
    pub from: String,
    /// Whether the definition has the root too, so that the package needs no key or login of its own.
    pub has_root: bool,
    /// The environment variables that `apply` will read.
    pub variables: Vec<&'static str>,
    /// Why some of the first charts are only comments.
    pub chart_errors: Vec<Diagnostic>,
}

pub fn run(options: &Options, context: &Context) -> Result<Report> {
    options.check()?;
    let recipient = options
        .recipient
        .as_deref()
        .map(rules::recipient)
        .transpose()
        .map_err(|problem| anyhow!("--recipient: {problem}"))?;
    let dir = path::absolute(&options.dir)?;
    let existing = dir.ancestors().find(|folder| folder.exists()).unwrap_or(&dir);
    let origin = Origin::find(
        options,
        &existing.canonicalize()?,
        &dir.strip_prefix(existing)?.to_string_lossy(),
    )?;
    check_place(options, &dir, existing)?;
    let mut diagnostics = Vec::new();
    let hub = options.hub.as_deref().map(|hub| {
        Hub::read(hub, &options.cluster, recipient.as_deref(), &origin, context, &mut diagnostics)
    });
    let hub = hub.transpose()?.flatten();
    if has_error(&diagnostics) {
        return Ok(Report { origin, key_file: None, adopted: None, hub: None, diagnostics });
    }

    let mut other_definitions = Vec::new();
    let adoption = match &origin.checkout {
        Some(root) if options.runner != Runner::Porch && hub.is_none() => {
            adoption::find(root, options, &mut other_definitions)
        }
        _ => None,
    };
    if let Some(adoption) = &adoption
        && options.runner != Runner::Render
    {
        bail!(
            "the repository defines this cluster's Flux in {}, and this host shows a function nothing outside its package; use `--host render`",
            adoption.from
        );
    }

    ensure!(
        options.login.is_none() || adoption.as_ref().is_none_or(|each| each.root.is_none()),
        "the repository's own definition of Flux names the login; leave --private out"
    );
    let mut contents = Contents {
        options,
        origin: &origin,
        hub: hub.as_ref(),
        adoption: adoption.as_ref(),
        commented_charts: Vec::new(),
    };
    let mut written = write_or_undo(&contents, recipient.as_deref(), existing, context)?;
    let mut chart_errors = Vec::new();
    let charts = adoption.as_ref().map_or(0, |each| each.charts.len());
    if has_error(&written.diagnostics) && charts > 0 {
        // A chart may need values that only the user has.
        let is_blamed = |index: &usize| {
            written.diagnostics.iter().any(|each| {
                each.is_error()
                    && each.field.starts_with(&FieldPath::from("spec.charts").index(*index))
            })
        };
        contents.commented_charts = (0..charts).filter(is_blamed).collect();
        chart_errors = written.diagnostics;
        chart_errors.retain(Diagnostic::is_error);
        written = write_or_undo(&contents, recipient.as_deref(), existing, context)?;
    }
    let adopted = adoption.map(|adoption| Adopted {
        has_root: adoption.root.is_some(),
        variables: adopted_config::variables(&adoption),
        chart_errors,
        from: adoption.from,
    });
    if !other_definitions.is_empty() {
        written.diagnostics.push(Diagnostic::note(format!(
            "The repository defines Flux in {}, which this config does not use. If that is this cluster's, delete the new folder, and give --cluster the name that it has there.",
            abbreviate(&other_definitions, 5).join(", ")
        )));
    }
    Ok(Report {
        origin,
        key_file: written.key_file,
        adopted,
        hub,
        diagnostics: written.diagnostics,
    })
}

/// `dir` is absolute, and `existing` is the nearest folder that exists.
fn check_place(options: &Options, dir: &Path, existing: &Path) -> Result<()> {
    let name = options.dir.display();
    if existing == dir {
        let workspace = Workspace::open(dir)?;
        ensure!(
            workspace.packages.is_empty() && workspace.plugins.is_empty(),
            "{name} has a config already, or is inside a package; add the cluster to that config, or choose a new folder"
        );
    }
    let locator = Locator::new(None);
    let inside = locator
        .rendered_around(existing)
        .and_then(|package| dir.join(CONFIG).strip_prefix(package).ok().map(Path::to_owned));
    ensure!(
        options.hub.is_none() || inside.is_none(),
        "{name} is inside another package; choose a folder beside it"
    );
    let is_synced =
        |file: &str| layout::is_profile_file(file) || layout::cluster_of_file(file).is_some();
    ensure!(
        !inside.is_some_and(|file| is_synced(&file.to_string_lossy())),
        "{name} is inside a folder that a cluster syncs; choose another"
    );
    Ok(())
}
