//! The sealed Secrets that are written in the config itself.

use indexmap::IndexMap;

use crate::krm::ObjectExt;
use crate::layout::{ItemId, annotation};
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct EmbeddedSecrets {
    /// Which of the run's configs has them.
    pub config: usize,
    /// `spec.sealed`, by name.
    pub sources: IndexMap<String, Node>,
    /// `spec.generated`: a list for each cluster. An overlay replaces a list, but would merge two
    /// maps and so mix their ciphertext.
    pub generated: IndexMap<String, Node>,
}

impl EmbeddedSecrets {
    pub fn generated_for(&self, cluster: &str, id: &ItemId) -> Option<&Node> {
        let mut secrets = self.generated.get(cluster)?.items().iter();
        secrets.find(|secret| secret.annotation(annotation::ID) == Some(id.as_str()))
    }
}
