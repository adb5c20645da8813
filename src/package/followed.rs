//! The objects of a folder, as far as they can be told without running kustomize.

use std::collections::BTreeSet;

use crate::api::helm::HelmReleaseSpec;
use crate::api::kustomization_file::KustomizationFile;
use crate::api::meta::Spec;
use crate::api::patch::{self, Failure};
use crate::api::scope::is_builtin_group;
use crate::api::selector::Target;
use crate::api::views::{HelmReleaseView, ObjectReference};
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{Identity, ObjectExt};
use crate::yaml::Node;

/// A base is read each time that it is included, and so twice as often with each level that has it twice.
pub(super) const MAX_BYTES: usize = 256 << 20;

#[derive(Clone, Default)]
pub struct Followed {
    pub objects: Vec<FollowedObject>,
    /// Every file that was read.
    pub files: BTreeSet<String>,
    pub unfollowed: Vec<Unfollowed>,
    /// The path of each entry of a kustomization that is not there.
    pub missing: Vec<String>,
}

/// A kustomization with parts that were not taken into account.
#[derive(Clone)]
pub struct Unfollowed {
    pub folder: String,
    /// As a message names them.
    pub parts: String,
}

#[derive(Clone)]
pub struct FollowedObject {
    pub object: Node,
    pub file: String,
    /// Why a real build may give another object.
    pub doubt: Option<Diagnostic>,
    /// The `postBuild.substitute` of the Flux Kustomization that applies it.
    pub variables: Node,
    /// A patch may name it by any of these.
    earlier: Vec<Identity>,
}

impl FollowedObject {
    pub fn new(object: Node, file: &str) -> FollowedObject {
        let file = file.to_owned();
        FollowedObject { object, file, doubt: None, variables: Node::Null, earlier: Vec::new() }
    }

    pub fn identity(&self) -> Identity {
        Identity::of(&self.object)
    }

    /// The object, if a real build gives the same.
    pub fn exact(&self) -> Result<&Node, Diagnostic> {
        self.doubt.clone().map_or(Ok(&self.object), Err)
    }

    /// Whether it has had this name at any stage of the build.
    pub fn was_named(&self, name: &str) -> bool {
        self.object.name() == name || self.earlier.iter().any(|each| each.name == name)
    }

    /// An object or a reference without a namespace may get any.
    pub fn is_named_by(&self, reference: ObjectReference<'_>) -> bool {
        let namespaces = [self.object.namespace(), reference.namespace];
        self.object.kind() == reference.kind
            && self.was_named(reference.name)
            && (namespaces.contains(&"") || namespaces[0] == namespaces[1])
    }

    /// If it is a HelmRelease, the name of its chart, as far as the objects `around` it show.
    pub fn chart_name<'o>(&'o self, around: &'o [FollowedObject]) -> Option<&'o str> {
        if !HelmReleaseSpec::describes(&self.identity()) {
            return None;
        }
        let view = HelmReleaseView::of(&self.object);
        let source = around.iter().find(|each| each.is_named_by(view.source));
        Some(view.chart_name(source.map(|source| &source.object)))
    }

    pub(super) fn is(&self, wanted: &Identity) -> bool {
        let is_default =
            |identity: &Identity| ["", "default"].contains(&identity.namespace.as_str());
        let is_wanted = |own: &Identity| {
            (&own.kind, &own.name) == (&wanted.kind, &wanted.name)
                && (own.namespace == wanted.namespace || (is_default(own) && is_default(wanted)))
        };
        self.earlier.iter().chain([&self.identity()]).any(is_wanted)
    }

    /// A target is compared with the first name and the current one.
    fn is_selected_by(&self, target: &Target) -> bool {
        if target.selects(&self.object) {
            return true;
        }
        let Some(first) = self.earlier.first().filter(|first| **first != self.identity()) else {
            return false;
        };
        let mut original = self.object.clone();
        original.entry("metadata").set("name", first.name.as_str());
        original.entry("metadata").set("namespace", first.namespace.as_str());
        target.selects(&original)
    }

    pub(super) fn rename(&mut self, kustomization: &KustomizationFile) {
        let identity = self.identity();
        let KustomizationFile { name_prefix, name_suffix, namespace, labels, .. } = kustomization;
        let metadata = self.object.entry("metadata");
        if identity.is("", "Namespace") {
            metadata
                .set("name", if namespace.is_empty() { identity.name.as_str() } else { namespace });
        } else {
            metadata.set("name", [name_prefix, identity.name.as_str(), name_suffix].concat());
            if !namespace.is_empty() {
                metadata.set("namespace", namespace);
            }
        }
        for (key, value) in labels {
            metadata.entry("labels").set(key.clone(), value.clone());
        }
        self.earlier.push(identity);
    }

    /// Returns how many bytes the patch has copied.
    fn patch(&mut self, patch: &Node) -> Result<usize, Failure> {
        let identity = self.identity();
        if is_builtin_group(&identity.group) && patch.is_map() && has_list(patch) {
            let cause = format!("a patch merges a list of {identity}, which only kustomize can do");
            let error = Diagnostic::new(Code::UNSUPPORTED, cause, "write it as a JSON 6902 patch");
            self.doubt = Some(error.in_file(&self.file));
        }
        self.earlier.push(identity);
        match patch::apply(&mut self.object, patch) {
            Err(Failure::Operation(_)) if self.doubt.is_some() => Ok(0),
            result => result,
        }
    }
}

fn has_list(node: &Node) -> bool {
    matches!(node, Node::List(_)) || node.entries().iter().any(|(_, value)| has_list(value))
}

/// Applies one document of a kustomize patch. Returns how many bytes that has added.
pub(super) fn apply_patch(
    objects: &mut Vec<FollowedObject>,
    mut patch: Node,
    target: Option<&Target>,
) -> Result<usize, Failure> {
    let identity = Identity::of(&patch);
    let is_selected = |each: &FollowedObject| match target {
        Some(target) => each.is_selected_by(target),
        None => each.is(&identity),
    };
    if patch::is_deletion(&patch) {
        objects.retain(|each| !is_selected(each));
        return Ok(0);
    }
    if patch.is_map() {
        // A merge patch renames nothing.
        patch.retain(|key, _| !["apiVersion", "kind"].contains(&key));
        patch.entry("metadata").retain(|key, _| !["name", "namespace"].contains(&key));
        patch.retain(|key, value| key != "metadata" || value.is_map());
    }
    let mut bytes = 0;
    for each in objects.iter_mut().filter(|each| is_selected(each)) {
        bytes += patch.measure().0 + each.patch(&patch)?;
        if bytes > MAX_BYTES {
            return Err(Failure::TooLarge);
        }
    }
    Ok(bytes)
}

/// The fields of a Flux Kustomization's `spec` that change its objects, as a kustomization has them.
pub(super) fn kustomization_of(spec: &Node) -> Node {
    let fields = [
        ("patches", "patches"),
        ("namespace", "targetNamespace"),
        ("namePrefix", "namePrefix"),
        ("nameSuffix", "nameSuffix"),
        ("components", "components"),
    ];
    Node::pairs(fields.map(|(own, of_flux)| (own, spec[of_flux].clone())))
}
