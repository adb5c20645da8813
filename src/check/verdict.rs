//! What a run tells the user, out of all that its stages have found.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, consolidate};
use crate::package::Package;
use crate::plan::Fleet;

pub struct Verdict {
    /// Without what `allow` overrules, and with one message for each mistake.
    pub diagnostics: Vec<Diagnostic>,
    /// A note for each line of `allow` that overrules nothing.
    pub unused_allowances: Vec<Diagnostic>,
}

impl Verdict {
    /// There is no `fleet` if a field of a config is invalid.
    pub fn of(
        mut diagnostics: Vec<Diagnostic>,
        fleet: Option<&Fleet>,
        package: &Package<'_>,
    ) -> Verdict {
        let mut unused_allowances = Vec::new();
        if let Some(fleet) = fleet {
            let used =
                diagnostics.iter().filter_map(|each| fleet.allowances.overruling(each)).collect();
            unused_allowances = fleet.allowances.unused(&used);
            diagnostics.retain(|each| !fleet.overrules(each));

            // A cluster that is renamed is not retired, although its old name is.
            let old_names: HashSet<&str> =
                fleet.each_cluster().filter_map(|each| each.predecessor(package)).collect();
            diagnostics.retain(|each| {
                !each.is_note()
                    || each.cluster.as_deref().is_none_or(|name| !old_names.contains(name))
            });
        }
        consolidate(&mut diagnostics);
        Verdict { diagnostics, unused_allowances }
    }
}
