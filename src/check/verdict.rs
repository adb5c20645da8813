//! What a run tells the user, out of all that its stages have found.

use std::collections::HashSet;

use crate::diagnostic::{Code, Diagnostic, consolidate};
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

    /// Adds to a blueprint's verdict what does not depend on the site in that of a made-up clone.
    pub fn add_for_every_clone(&mut self, of_clone: Verdict, has_groups: bool) {
        for mut found in of_clone.diagnostics {
            match found.code {
                None => continue,
                // Each site may bring a folder of its own.
                Some(Code::MISSING_FOLDER) => {
                    found = Diagnostic::note(format!(
                        "Each clone needs a folder that the blueprint lacks: {}.",
                        found.cause
                    ))
                }
                Some(Code::UNKNOWN_VARIABLE) if has_groups => {
                    found = Diagnostic::note(format!(
                        "The blueprint is not checked as a clone, since {}. A group may set it.",
                        found.cause
                    ));
                }
                Some(Code::UNKNOWN_VARIABLE) => {
                    found.remedy +=
                        "; if each site sets it, give the blueprint's ConfigMap a sample value";
                }
                Some(_) => {}
            }
            self.diagnostics.push(found);
        }
        self.unused_allowances = of_clone.unused_allowances;
        consolidate(&mut self.diagnostics);
    }
}
