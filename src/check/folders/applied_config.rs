//! No cluster is given a config of this function, whose kind it does not know.

use crate::check::synced::{Reader, Synced};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, annotation};
use crate::package::{CONFIG_KIND, Package, is_config};

pub fn check(package: &Package<'_>, synced: &Synced<'_>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (file, object) in synced.objects_mentioning(CONFIG_KIND, package) {
        if let Some(Reader::Cluster(_, folder)) = synced.reader_of(file)
            && is_config(&Identity::of(&object))
        {
            let cause = "Flux would apply this config to the cluster";
            let remedy = format!(
                "move it out of {}, or annotate it with `{}: \"true\"`",
                folder.path,
                annotation::LOCAL_CONFIG
            );
            errors.push(Diagnostic::new(Code::APPLIED_INPUT, cause, remedy).in_file(file));
        }
    }
    errors
}
