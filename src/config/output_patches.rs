//! Reads `outputPatches`, once for all clusters that have the same entries.

use std::collections::HashMap;
use std::sync::Arc;

use super::decode::fields_of;
use super::layer::Layer;
use super::location::Location;
use super::patches::{read_patch, read_target};
use super::placeholders::Scope;
use super::reader::Reader;
use super::types::{Patch, PatchSettings};
use crate::diagnostic::{Code, Diagnostic, FieldPath, Locate};
use crate::layout::annotation;
use crate::plan::budget::Expense;
use crate::plan::{OutputPatch, OutputPatches};
use crate::yaml::Node;

pub struct PatchLayer {
    layer: Layer<PatchSettings>,
    /// By the key under which the layer shares its result.
    shared: HashMap<Vec<String>, Arc<OutputPatches>>,
}

impl PatchLayer {
    pub fn new(spec: &Node) -> PatchLayer {
        PatchLayer {
            layer: Layer::new(fields_of::<PatchSettings>(spec), |_| {}),
            shared: HashMap::new(),
        }
    }

    /// Reports the mistakes of a config that names no cluster.
    pub fn check(&self, scope: Scope<'_>, location: &dyn Locate, reader: &mut Reader<'_>) {
        self.layer.check(scope, location, reader);
    }

    /// Returns `None` if a field is invalid. A patch that cannot be used is reported in
    /// `diagnostics`, and left out.
    pub fn read(
        &mut self,
        scope: Scope<'_>,
        location: &Location,
        reader: &mut Reader<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Arc<OutputPatches>> {
        let key = self.layer.sharing_key(location);
        if let Some(shared) = key.as_ref().and_then(|key| self.shared.get(key)) {
            return Some(Arc::clone(shared));
        }
        let overridden = self.layer.overridden(location);
        let tree = overridden.as_ref().unwrap_or(&self.layer.base);
        if let Err(refusal) = reserve(tree, scope, reader) {
            reader.report(vec![refusal], location);
            return None;
        }
        let settings = self.layer.read(overridden, scope, location, reader)?;
        let patches = parse(&settings.output_patches, location, diagnostics);
        let patches = Arc::new(OutputPatches::new(reader.new_id(), patches));
        if let Some(key) = key.filter(|key| self.layer.is_shared(key)) {
            self.shared.insert(key, Arc::clone(&patches));
        }
        Some(patches)
    }
}

fn reserve(tree: &Node, scope: Scope<'_>, reader: &Reader<'_>) -> Result<(), Diagnostic> {
    reader.budget.spend(Expense::Config, tree.measure().0)?;
    scope.variables.map_or(Ok(()), |variables| variables.reserve(tree, reader.package_name()))
}

fn parse(
    entries: &[Patch],
    location: &Location,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<OutputPatch> {
    let mut patches = Vec::new();
    for (field, entry) in FieldPath::from("outputPatches").entries(entries) {
        let documents = read_patch(entry, &field, entry.target.is_some()).unwrap_or_else(|error| {
            diagnostics.push(location.locate(error));
            Vec::new()
        });
        for document in documents {
            match output_patch(entry, document, &field, location) {
                Ok(patch) => patches.push(patch),
                Err(error) => diagnostics.push(location.locate(error)),
            }
        }
    }
    patches
}

fn output_patch(
    patch: &Patch,
    document: Node,
    field: &FieldPath,
    location: &Location,
) -> Result<OutputPatch, Diagnostic> {
    // Some of them are set after the patch, which would then do nothing.
    if patch.patch.contains(annotation::PREFIX.trim_end_matches('/')) {
        let cause = "a patch cannot change this function's annotations";
        return Err(Diagnostic::new(Code::INVALID_PATCH, cause, "remove them from the patch")
            .at(field.key("patch")));
    }
    let metadata = &document["metadata"];
    let own = Node::pairs(
        [
            ("kind", &document["kind"]),
            ("name", &metadata["name"]),
            ("namespace", &metadata["namespace"]),
        ]
        .map(|(key, value)| (key, value.clone())),
    );
    let target = read_target(&patch.target.as_ref().map_or(own, Node::of), field)?;
    // As in kustomize, a merge patch's own kind and name only say what to patch.
    let mut patch = document;
    if patch.is_map() && !patch["kind"].is_null() {
        patch.retain(|key, _| !["apiVersion", "kind"].contains(&key));
        patch.entry("metadata").retain(|key, _| !["name", "namespace"].contains(&key));
        patch.retain(|key, value| key != "metadata" || value.is_map());
    }
    let remedy = "check its target; sealed Secrets cannot be patched";
    let warning = Diagnostic::new(Code::NO_MATCH, "this patch matches no generated object", remedy);
    Ok(OutputPatch {
        field: field.clone(),
        target,
        patch,
        no_match: location.locate(warning.at(field)),
    })
}
