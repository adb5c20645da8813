//! An object that a step takes from one of the user's files.

use crate::api::flux::{CREATE_ONLY, NEVER_PRUNE};
use crate::api::meta::Resource;
use crate::krm::{Identity, ObjectExt, annotation};
use crate::yaml::Node;

/// A hub needs a copy in Git. `apply` does not, and so needs no render when the file changes.
pub struct CopiedObject(Node);

impl CopiedObject {
    pub fn new(mut object: Node) -> CopiedObject {
        if object.annotation(annotation::LOCAL_CONFIG).is_some() {
            annotation::all_mut(&mut object).remove(annotation::LOCAL_CONFIG);
        }
        CopiedObject(object)
    }

    /// For a step that prunes, since the user may only have pointed at another file.
    pub fn never_pruned(mut object: Node) -> CopiedObject {
        annotation::set(&mut object, NEVER_PRUNE.0, NEVER_PRUNE.1);
        CopiedObject::new(object)
    }

    pub fn only_created(mut object: Node) -> CopiedObject {
        annotation::set(&mut object, CREATE_ONLY.0, CREATE_ONLY.1);
        CopiedObject::never_pruned(object)
    }
}

impl Resource for CopiedObject {
    fn identity(&self) -> Identity {
        Identity::of(&self.0)
    }

    fn to_node(&self) -> Node {
        self.0.clone()
    }
}
