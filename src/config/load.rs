//! The configs of one run, together with what the package's other configs say.

use super::cluster::ClusterConfig;
use super::document::ConfigInput;
use super::other_configs;
use super::read::{self, Loaded};
use super::section_table::SectionTable;
use crate::diagnostic::Diagnostic;
use crate::package::Package;
use crate::plan::Declarations;

pub struct Configs<S> {
    pub clusters: Vec<ClusterConfig<S>>,
    pub declared: Declarations,
}

/// Returns `None` if any field is invalid. With `preview`, a blueprint is read as the clone of that name.
pub fn load<S: SectionTable>(
    inputs: Vec<ConfigInput>,
    package: &Package<'_>,
    preview: Option<&str>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Configs<S>> {
    let others = other_configs::find(&inputs, package);
    let Loaded { clusters, inputs, allowances, is_blueprint } =
        read::clusters(inputs, package, preview, diagnostics)?;
    let others = other_configs::summarize(others, &clusters, package);
    Some(Configs { clusters, declared: Declarations { inputs, allowances, others, is_blueprint } })
}
