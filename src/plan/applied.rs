//! What Flux builds of the folders that a cluster applies. `ops` has it built, and the rules of
//! `check` and `diff` read it. Every path starts at the top of the checkout.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::substitution::{Reference, references_in};
use super::sync::Sync;
use crate::api::flux::KubeConfigReference;
use crate::api::meta::StringMap;
use crate::diagnostic::Diagnostic;
use crate::krm::{Identity, ObjectExt};
use crate::layout::annotation;
use crate::yaml::Node;

/// The kind of the object that stands for whatever a remote base has.
pub const REMOTE_BASE: &str = "RemoteBase";
/// What the value of a variable starts with if only the cluster has the real one.
pub const UNSEEN_VALUE: &str = "unseen-variable-";

pub type Digest = [u8; 32];
pub type Manifests = Arc<Vec<Arc<Manifest>>>;

/// One built object.
pub struct Manifest {
    pub object: Node,
    pub identity: Identity,
    /// The file that has it, or the kustomization that generates it.
    pub file: String,
    /// Whether a generator has ended its name with a hash of its content.
    pub has_hash: bool,
    /// The variables that it may use. `None` if substitution cannot change it.
    pub references: Option<Vec<Reference>>,
}

/// The files that a build reads.
#[derive(Default)]
pub struct Inputs {
    /// Those that a Flux source would have.
    pub files: BTreeMap<String, Digest>,
    /// Each remote base and file, as the kustomization that names it and its URL.
    pub remote: Vec<(String, String)>,
    /// Those of `files` that this function has written.
    pub generated_files: HashSet<String>,
    pub may_have_flux_kustomizations: bool,
    /// Whether it may have a source that a HelmRelease takes for its chart.
    pub may_have_charts: bool,
}

#[derive(Clone)]
pub enum Outcome {
    Built(Manifests),
    Failed(Diagnostic),
    /// The repository has no such folder.
    Missing,
    /// Why it cannot be built here.
    Unseen(String),
    /// The command did not need it.
    Skipped,
}

pub struct AppliedFolder {
    pub sync: Sync,
    /// The user's own Flux Kustomization. `None` for a generated one.
    pub definition: Option<Arc<Manifest>>,
    /// Empty if the folder is not at hand.
    pub inputs: Arc<Inputs>,
    /// Its objects before substitution.
    pub templates: Manifests,
    /// `None` if nothing is substituted.
    pub variables: Option<StringMap>,
    /// The ConfigMaps and Secrets with variables that no build has.
    pub unseen_variables: Vec<Identity>,
    pub outcome: Outcome,
}

impl Manifest {
    pub fn new(object: Node, file: String, has_hash: bool) -> Manifest {
        let references = references_in(&object);
        Manifest { identity: Identity::of(&object), object, file, has_hash, references }
    }

    /// The same manifest after a later stage.
    pub fn with_object(&self, object: Node) -> Manifest {
        Manifest::new(object, self.file.clone(), self.has_hash)
    }

    /// What this function has generated is known from the plan.
    pub fn is_generated(&self) -> bool {
        self.object.annotation(annotation::ID).is_some()
    }
}

impl Inputs {
    pub fn user_files(&self) -> impl Iterator<Item = (&String, &Digest)> {
        self.files.iter().filter(|(file, _)| !self.generated_files.contains(*file))
    }
}

impl AppliedFolder {
    pub fn new(sync: Sync, definition: Option<Arc<Manifest>>) -> AppliedFolder {
        AppliedFolder {
            sync,
            definition,
            inputs: Arc::default(),
            templates: Manifests::default(),
            variables: None,
            unseen_variables: Vec::new(),
            outcome: Outcome::Skipped,
        }
    }

    /// Whether a Kustomization of the user's applies it to some other cluster.
    pub fn is_for_other_cluster(&self) -> bool {
        self.definition.as_ref().is_some_and(|own| KubeConfigReference::of(&own.object).is_some())
    }

    /// The user's objects. There are none unless it is built.
    pub fn manifests(&self) -> impl Iterator<Item = &Arc<Manifest>> {
        let all = if let Outcome::Built(all) = &self.outcome { &all[..] } else { &[] };
        all.iter().filter(|manifest| !manifest.is_generated())
    }
}
