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

/// Returns `None` if any field is invalid.
pub fn load<S: SectionTable>(
    inputs: Vec<ConfigInput>,
    package: &Package<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Configs<S>> {
    let others = other_configs::find(&inputs, package);
    let Loaded { clusters, inputs, allowances } = read::clusters(inputs, package, diagnostics)?;
    let others = other_configs::summarize(others, &clusters, package);
    Some(Configs { clusters, declared: Declarations { inputs, allowances, others } })
}
