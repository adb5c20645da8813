//! One thing that a change does to a cluster.

use serde::Serialize;

use crate::diagnostic::abbreviate;

/// From the most dangerous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Risk {
    Deletes,
    Notable,
    Routine,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    pub risk: Risk,
    pub what: String,
    /// The built objects that it deletes.
    pub objects: Vec<String>,
}

pub type Changes = Vec<Change>;

impl Change {
    pub fn deletes(what: impl Into<String>) -> Change {
        Change { risk: Risk::Deletes, what: what.into(), objects: Vec::new() }
    }

    /// `describe` is given the first few of `objects`.
    pub fn deletes_objects(objects: Vec<String>, describe: impl FnOnce(&str) -> String) -> Change {
        Change {
            risk: Risk::Deletes,
            what: describe(&abbreviate(&objects, 10).join(", ")),
            objects,
        }
    }

    pub fn notable(what: impl Into<String>) -> Change {
        Change { risk: Risk::Notable, what: what.into(), objects: Vec::new() }
    }

    pub fn routine(what: impl Into<String>) -> Change {
        Change { risk: Risk::Routine, what: what.into(), objects: Vec::new() }
    }
}
