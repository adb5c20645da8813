//! Recognises a blueprint, or a clone that Porch has not filled in yet. A key that is generated for
//! one would be shared by every clone, or sealed to a placeholder.

use super::discover::{
    BLUEPRINT_NAME, is_workload_cluster, package_context, workload_cluster_name,
};
use crate::diagnostic::Diagnostic;
use crate::krm::ObjectExt;
use crate::krm::annotation;
use crate::package::{Item, Package};

/// In Nephio's blueprints, these stay until a WorkloadCluster is injected and a function has copied
/// its name.
const NEPHIO_NAMES: [&str; 2] = [BLUEPRINT_NAME, "workload"];

pub struct Blueprint<'p> {
    package: &'p Package<'p>,
    pending_injection: Option<&'p Item<'p>>,
    has_injected_name: bool,
}

impl<'p> Blueprint<'p> {
    pub fn of(package: &'p Package<'p>) -> Self {
        let points = || package.injection_points().filter(|item| package.is_own(item));
        Blueprint {
            package,
            pending_injection: points().find(|item| is_pending(item, package)),
            has_injected_name: points().any(|item| is_workload_cluster(&item.identity)),
        }
    }

    /// Why nothing may be generated for this cluster yet. `is_found` says that its name comes from
    /// an item. A cluster that is rendered already is real.
    pub fn skip_reason(&self, name: &str, is_found: bool) -> Option<Diagnostic> {
        let is_example = name == BLUEPRINT_NAME
            && (is_found || package_context(self.package).as_deref() == Some(BLUEPRINT_NAME));
        let reason = match self.pending_injection {
            _ if is_example
                || (is_found && self.has_injected_name && NEPHIO_NAMES.contains(&name)) =>
            {
                format!(
                    "Nothing is generated for the blueprint's placeholder `{name}`, since every clone would share its key."
                )
            }
            Some(item) => format!(
                "Nothing is generated until Porch has injected {}. Without Porch, fill it in and remove its `{}` annotation.",
                item.location(),
                annotation::INJECTION
            ),
            None => return None,
        };
        self.package.generated_for(name).next().is_none().then(|| Diagnostic::note(reason))
    }
}

/// A WorkloadCluster may also be filled in by hand, unless Porch says that its injection failed.
fn is_pending(item: &Item<'_>, package: &Package<'_>) -> bool {
    let object = item.object();
    let condition = format!("config.injection.{}.{}", item.identity.kind, item.identity.name);
    let has_failed = || {
        let kptfile = package.kptfile().map(|(_, item)| item.object()).unwrap_or_default();
        let mut conditions = kptfile["status"]["conditions"].items().iter();
        conditions.any(|each| each["type"].text() == condition && each["status"].text() == "False")
    };
    let is_filled_in = is_workload_cluster(&item.identity)
        && !NEPHIO_NAMES.contains(&workload_cluster_name(&object).as_str());
    object.annotation(annotation::INJECTION) == Some("required")
        && object.annotation(annotation::INJECTED).is_none()
        && (!is_filled_in || has_failed())
}
