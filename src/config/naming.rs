//! The names that a package gives to itself and to its cluster.

use super::discover::{is_workload_cluster, workload_cluster_name};
use super::placeholders::{Placeholders, Scope};
use super::rules;
use super::types::NameFrom;
use crate::api::names::MAX_NAME_LENGTH;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::package::{BLUEPRINT_NAME, Item, Package};

pub struct Naming<'p> {
    package: &'p Package<'p>,
    /// The name of the clone that a blueprint is read as.
    pub preview: Option<&'p str>,
    /// The name in the package context.
    pub context: Option<String>,
    /// The value of `{package}`.
    pub package_name: Option<String>,
}

impl<'p> Naming<'p> {
    pub fn of(package: &'p Package<'p>, preview: Option<&'p str>) -> Self {
        let context = preview.map(str::to_owned).or_else(|| package.context_name());
        let of_kptfile = || package.kptfile().map(|(_, item)| item.identity.name.to_string());
        let name = preview.map(str::to_owned).or_else(|| package.clone_name()).or_else(of_kptfile);
        let package_name = name
            .map(|name| path::join("", &name))
            .filter(|name| name.len() <= MAX_NAME_LENGTH && rules::relative_path(name).is_ok());
        Naming { package, preview, context, package_name }
    }

    /// The package's name, if it is a clone or is read as one.
    pub fn clone_name(&self) -> Option<&str> {
        self.preview.or(self.context.as_deref().filter(|name| *name != BLUEPRINT_NAME))
    }

    /// Expands `{package}` in a cluster's name. In a blueprint, the result is the placeholder.
    pub fn expand(&self, name: &str) -> Result<String, Diagnostic> {
        if name.contains("{package}") && self.context.is_some() && self.clone_name().is_none() {
            return Ok(BLUEPRINT_NAME.to_owned());
        }
        let placeholders = Placeholders {
            scope: Scope { cluster: "{cluster}", variables: None },
            package: self.package_name.as_deref().map(path::file_name),
        };
        let expanded = placeholders.expand_names(name).map(String::from);
        expanded.map_err(|problem| Diagnostic::from(problem).at("cluster.name"))
    }

    pub fn cluster_name(&self, from: NameFrom) -> Result<String, Diagnostic> {
        let name = match from {
            NameFrom::WorkloadCluster => workload_cluster_name(&self.workload_cluster()?.object()),
            NameFrom::PackageContext => {
                let name = self.context.as_deref().ok_or_else(|| {
                    missing(
                        "the package has no ConfigMap `kptfile.kpt.dev` with `data.name`",
                        "add the package-context.yaml that `kpt pkg init` writes",
                    )
                })?;
                // A package may be named `sites/edge-01`.
                path::file_name(name).to_owned()
            }
        };
        Ok(self.preview.map_or(name, |preview| path::file_name(preview).to_owned()))
    }

    pub fn workload_cluster(&self) -> Result<&'p Item<'p>, Diagnostic> {
        let is_candidate =
            |item: &&Item<'_>| is_workload_cluster(&item.identity) && self.package.is_own(item);
        match self.package.items.iter().filter(is_candidate).collect::<Vec<_>>()[..] {
            [item] => Ok(item),
            [] => Err(missing(
                "the package has no WorkloadCluster",
                "add one, annotated `kpt.dev/config-injection: required`",
            )),
            _ => Err(missing(
                "the package has more than one WorkloadCluster",
                "keep one, or use `discover` to bootstrap them all",
            )),
        }
    }
}

fn missing(cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::new(Code::MISSING_INPUT, cause, remedy).at("cluster.nameFrom")
}
