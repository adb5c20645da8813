//! The variables that a Kustomization gets from the ConfigMaps and Secrets of its cluster.

use std::collections::HashMap;
use std::sync::Arc;

use crate::api::meta::StringMap;
use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::Identity;
use crate::krm::ObjectExt;
use crate::plan::applied::{AppliedFolder, Manifest, Outcome, UNSEEN_VALUE};
use crate::plan::substitution::is_variable_name;

/// Those that the builds of one cluster have shown so far.
#[derive(Default)]
pub struct VariableSources(HashMap<Identity, Arc<Manifest>>);

impl VariableSources {
    pub fn learn<'m>(&mut self, manifests: impl IntoIterator<Item = &'m Arc<Manifest>>) {
        for manifest in manifests {
            let identity = &manifest.identity;
            if identity.is("", "ConfigMap") || identity.is("", "Secret") {
                self.0.insert(identity.clone(), Arc::clone(manifest));
            }
        }
    }

    /// Sets the folder's variables. One that only the cluster may have gets a stand-in value.
    pub fn resolve(&self, folder: &mut AppliedFolder) {
        let settings = folder.sync.settings.as_ref();
        let Some(substitution) = settings.and_then(|each| each.substitution.as_ref()) else {
            return;
        };
        let mut variables = StringMap::new();
        for identity in &substitution.sources {
            match self.0.get(identity) {
                Some(source) => variables.extend(values_of(source)),
                None => folder.unseen_variables.push(identity.clone()),
            }
        }
        variables.extend(substitution.values.clone());
        if let Some(name) = variables.keys().find(|name| !is_variable_name(name)) {
            let cause = format!(
                "{} gets the variable `{name}`, and Flux fails on such a name, even if nothing uses it",
                folder.sync.name
            );
            let error =
                Diagnostic::new(Code::BROKEN_FOLDER, cause, "use only letters, digits and `_`");
            let file = folder.definition.as_ref().map_or("", |own| &own.file);
            folder.outcome = Outcome::Failed(error.in_file(file));
            return;
        }

        let has_unseen = !folder.unseen_variables.is_empty();
        let references = folder.templates.iter().flat_map(|each| each.references.iter().flatten());
        for reference in references.filter(|reference| has_unseen && !reference.has_default) {
            variables.entry(reference.name.clone()).or_insert_with(|| stand_in(&reference.name));
        }
        if has_unseen || substitution.is_unconditional || !variables.is_empty() {
            folder.variables = Some(variables);
        }
    }
}

/// A Secret's values are never used, since the variables are written to a file.
fn values_of(source: &Manifest) -> StringMap {
    let is_hidden = source.identity.is("", "Secret") || source.object.is_sealed();
    let mut values = StringMap::new();
    for (_, name, value) in sops::entries(&source.object) {
        values.insert(
            name.to_owned(),
            if is_hidden { stand_in(name) } else { value.text().replace('\n', "") },
        );
    }
    values
}

fn stand_in(name: &str) -> String {
    format!("{UNSEEN_VALUE}{name}")
}
