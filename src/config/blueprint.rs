//! Recognises a blueprint, or a clone that Porch has not filled in yet. A key that is generated for
//! one would be shared by every clone, or sealed to a placeholder.

use super::discover::{is_workload_cluster, workload_cluster_name};
use super::naming::Naming;
use super::types::Settings;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, annotation};
use crate::package::{BLUEPRINT_NAME, CONTEXT_KEYS, Item, PACKAGE_CONTEXT, Package};
use crate::plan::key::are_examples;

/// A clone has not got its name, values or recipient yet.
const WAITING_CLONE: Code = Code::warning("waiting-clone");
/// In Nephio's blueprints, these stay until a WorkloadCluster is injected and a function has copied
/// its name.
const NEPHIO_NAMES: [&str; 2] = [BLUEPRINT_NAME, "workload"];

pub struct Blueprint<'p> {
    package: &'p Package<'p>,
    naming: &'p Naming<'p>,
    injection_points: Vec<&'p Item<'p>>,
}

/// What is known of a cluster before its fields are decoded.
pub struct Candidate<'c> {
    pub name: &'c str,
    /// Whether its name comes from an item.
    pub is_found: bool,
    /// The ConfigMaps with its variables.
    pub config_maps: &'c [String],
}

impl<'p> Blueprint<'p> {
    pub fn of(package: &'p Package<'p>, naming: &'p Naming<'p>) -> Self {
        let points = package.injection_points().filter(|item| package.is_own(item));
        Blueprint { package, naming, injection_points: points.collect() }
    }

    /// Why nothing may be generated for this cluster yet: a note in a blueprint, and a warning in a clone.
    pub fn skip_reason(&self, cluster: &Candidate<'_>) -> Option<Diagnostic> {
        let name = cluster.name;
        if self.is_real(name) {
            return None;
        }
        let pending = self.injection_points.iter().find(|item| self.is_pending(item, cluster));
        let is_placeholder = self.is_placeholder(cluster);
        if self.naming.clone_name().is_none() && is_placeholder {
            return Some(Diagnostic::note(format!(
                "Nothing is generated for the blueprint's placeholder `{name}`, since every clone would share its key."
            )));
        }
        let found = if let Some(item) = pending {
            let remedy = format!(
                "without a PackageVariant, fill it in and remove its `{}` annotation",
                annotation::INJECTION
            );
            waiting(&format!("Porch has injected {}", item.location()), &remedy)
        } else if is_placeholder {
            waiting(&format!("the placeholder `{name}` is replaced"), "give the cluster its name")
        } else if self.lacks_context_data(cluster) {
            let remedy = "set a key in the PackageVariant's `packageContext.data`";
            waiting("the package context has this site's values", remedy)
        } else {
            return None;
        };
        if self.naming.clone_name().is_none() {
            return Some(Diagnostic::note(format!("This is a blueprint, so {}.", found.message())));
        }
        Some(found)
    }

    /// A function of the PackageVariant may be about to replace the recipient of an example.
    pub fn check_recipients(&self, name: &str, settings: &Settings) -> Option<Diagnostic> {
        let recipients: Vec<&str> = settings.hub.recipients.iter().map(|key| &**key).collect();
        let waits =
            self.naming.clone_name().is_some() && !self.is_real(name) && are_examples(&recipients);
        let remedy = "put the hub's own public key here";
        waits.then(|| waiting("the example's key is replaced", remedy).at("hub.recipients"))
    }

    /// A cluster that is rendered already is real, and a preview treats it so.
    fn is_real(&self, name: &str) -> bool {
        self.naming.preview.is_some() || self.package.generated_for(name).next().is_some()
    }

    fn is_placeholder(&self, Candidate { name, is_found, .. }: &Candidate<'_>) -> bool {
        let has_injected_name =
            self.injection_points.iter().any(|item| is_workload_cluster(&item.identity));
        let is_example = *name == BLUEPRINT_NAME
            && (*is_found || self.naming.context.as_deref() == Some(BLUEPRINT_NAME));
        is_example || (*is_found && has_injected_name && NEPHIO_NAMES.contains(name))
    }

    fn is_pending(&self, item: &Item<'_>, cluster: &Candidate<'_>) -> bool {
        let object = item.object();
        if object.annotation(annotation::INJECTED).is_some() {
            return false;
        }
        if object.annotation(annotation::INJECTION) != Some("required") {
            let is_read = item.identity.is("", "ConfigMap")
                && cluster.config_maps.iter().any(|name| *name == item.identity.name);
            return is_read && self.package.host.renders_early && self.injection_of(item).is_none();
        }
        // A WorkloadCluster may also be filled in by hand.
        let is_filled_in = is_workload_cluster(&item.identity)
            && !NEPHIO_NAMES.contains(&workload_cluster_name(&object).as_str());
        !is_filled_in || self.injection_of(item) == Some(false)
    }

    /// Whether it has been injected. `None` until a PackageVariant has tried.
    fn injection_of(&self, item: &Item<'_>) -> Option<bool> {
        let (kind, name) = (&item.identity.kind, &item.identity.name);
        self.package.condition(&format!("config.injection.{kind}.{name}"))
    }

    /// A PackageVariant writes its context data together with the outcome of its injections.
    fn lacks_context_data(&self, cluster: &Candidate<'_>) -> bool {
        if !self.package.host.renders_early
            || cluster.config_maps.iter().all(|name| name != PACKAGE_CONTEXT)
        {
            return false;
        }
        let context = self.package.context().map(Item::object).unwrap_or_default();
        context["data"].entries().iter().all(|(key, _)| CONTEXT_KEYS.contains(&key.as_str()))
            && self.injection_points.iter().all(|item| self.injection_of(item).is_none())
    }
}

fn waiting(until: &str, remedy: &str) -> Diagnostic {
    Diagnostic::new(WAITING_CLONE, format!("nothing is generated until {until}"), remedy)
}
