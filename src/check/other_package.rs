//! A clone keeps the name that it was rendered under. With another, it is a copy that would hand
//! the hub the same cluster twice, or an upgrade has reset it to the blueprint.

use crate::diagnostic::{Code, Diagnostic};
use crate::layout::annotation;
use crate::package::{BLUEPRINT_NAME, Package};

/// A clone has the files of another package, or has lost its name.
const OTHER_PACKAGE: Code = Code::error("other-package");

pub fn check(package: &Package<'_>) -> Option<Diagnostic> {
    let name = package.context_name()?;
    let mut items = package.clusters().flat_map(|cluster| package.generated_for(cluster));
    let (item, cluster, first) = items.find_map(|(_, item)| {
        let owner = item.marks.owner.as_ref()?;
        let first = owner.package.as_deref().filter(|first| *first != name)?;
        Some((item, &owner.cluster, first))
    })?;
    let mut error = if name == BLUEPRINT_NAME {
        let cause = format!(
            "the package context has fallen back to `{name}`, although this is the clone {first}"
        );
        let remedy = format!(
            "set its `data.name` to {first} again, and upgrade with the strategy `resource-merge`"
        );
        Diagnostic::new(OTHER_PACKAGE, cause, remedy)
    } else {
        let cause = format!(
            "this package has the steps and the key of {cluster} from the package {first}, so the hub would get them twice"
        );
        let remedy = format!(
            "clone the blueprint instead; if {first} is gone and this takes its place, remove the annotation `{}`",
            annotation::PACKAGE
        );
        Diagnostic::new(OTHER_PACKAGE, cause, remedy)
    };
    error.ends_run = true;
    Some(error.in_file(&item.path))
}
