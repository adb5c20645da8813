//! Why something on a cluster is not as the package asks, and what to do about it.

use serde::Serialize;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Fault {
    pub message: String,
    pub remedy: String,
    /// Whether it lasts until the user acts, so that waiting is of no use.
    #[serde(skip)]
    pub is_lasting: bool,
}

/// The first thing that a cluster waits for.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Waiting {
    /// A step, or one of the cluster's own Flux objects. `None` for the cluster as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    #[serde(flatten)]
    pub fault: Fault,
}

impl Fault {
    pub fn new(message: impl Into<String>, remedy: impl Into<String>) -> Fault {
        Fault { message: message.into(), remedy: remedy.into(), is_lasting: false }
    }

    pub fn lasting(self) -> Fault {
        Fault { is_lasting: true, ..self }
    }

    pub fn of_step(self, step: &str) -> Waiting {
        Waiting { step: Some(step.to_owned()), fault: self }
    }

    pub fn of_cluster(self) -> Waiting {
        Waiting { step: None, fault: self }
    }
}
