//! Runs the pipeline on one package. Every command gets its verdict from here.

use std::time::SystemTime;

use crate::check::{Reseal, Verdict};
use crate::config::ConfigInput;
use crate::diagnostic::Code;
use crate::merge::{Update, gate};
use crate::package::{BLUEPRINT_NAME, Changes, Package, Purpose};
use crate::pipeline;
use crate::plan::Fleet;
use crate::secrets::{Keyring, Sealer};

pub struct Evaluation {
    /// `None` if the plan has an error.
    pub fleet: Option<Fleet>,
    /// `None` if the package was only planned. With an error in the verdict, it must not be written.
    pub rendered: Option<Rendered>,
    pub verdict: Verdict,
}

pub struct Rendered {
    pub changes: Changes,
    /// The user's files that `rekey` has to seal again.
    pub reseals: Vec<Reseal>,
    /// For each cluster of the fleet.
    pub updates: Vec<Update>,
}

/// Without a `keyring`, the package is only planned.
pub fn evaluate(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    keyring: Option<&Keyring>,
) -> Evaluation {
    let mut evaluation = run(package, configs.clone(), None, keyring);
    if evaluation.fleet.as_ref().is_some_and(|fleet| fleet.is_blueprint) {
        let has_groups = configs.iter().any(ConfigInput::has_groups);
        let wanted = package.invocation.preview.as_deref();
        let clone = run(package, configs, Some(wanted.unwrap_or(BLUEPRINT_NAME)), keyring);
        if wanted.is_some_and(|name| name != BLUEPRINT_NAME || clone.fleet.is_some()) {
            return Evaluation { rendered: None, ..clone };
        }
        evaluation.verdict.add_for_every_clone(clone.verdict, has_groups);
    }
    if let Evaluation { fleet: Some(fleet), rendered: Some(rendered), verdict } = &mut evaluation {
        gate::update(package, fleet, &verdict.diagnostics, &mut rendered.changes);
    }
    evaluation
}

fn run(
    package: &Package<'_>,
    configs: Vec<ConfigInput>,
    preview: Option<&str>,
    keyring: Option<&Keyring>,
) -> Evaluation {
    let mut found = Vec::new();
    let fleet = pipeline::plan(package, configs, preview, &mut found);
    let is_valid = fleet.as_ref().is_some_and(|fleet| !fleet.has_error(&found));

    let mut rendered = None;
    if let (Some(fleet), Some(keyring)) = (&fleet, keyring) {
        let sealer = Sealer::new(package, keyring, SystemTime::now());
        let (merged, reseals) = pipeline::render(package, fleet, &sealer, &mut found);
        rendered = Some(Rendered { changes: merged.changes, reseals, updates: merged.updates });
    }
    if package.invocation.purpose == Purpose::Inspect {
        // A missing private key is no fault of the package, and these commands need none.
        found.retain(|each| each.code != Some(Code::NEEDS_PRIVATE_KEY));
    }
    let verdict = Verdict::of(found, fleet.as_ref(), package);
    Evaluation { fleet: if is_valid { fleet } else { None }, rendered, verdict }
}
