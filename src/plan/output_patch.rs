//! An entry of `outputPatches`.

use crate::api::selector::Target;
use crate::diagnostic::FieldPath;
use crate::yaml::Node;

pub struct OutputPatch {
    pub field: FieldPath,
    pub target: Target,
    pub patch: Node,
}
