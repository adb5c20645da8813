//! Why something on a cluster is not as the package asks, and what to do about it.

use serde::Serialize;

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Fault {
    pub message: String,
    pub remedy: String,
    #[serde(skip)]
    pub outlook: Outlook,
}

/// Whether waiting helps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// Flux is about to apply a new revision, which may change nothing.
    Passing,
    Unknown,
    /// It lasts until the user acts.
    Lasting,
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
        Fault { message: message.into(), remedy: remedy.into(), outlook: Outlook::Unknown }
    }

    pub fn lasting(self) -> Fault {
        Fault { outlook: Outlook::Lasting, ..self }
    }

    pub fn of_step(self, step: &str) -> Waiting {
        Waiting { step: Some(step.to_owned()), fault: self }
    }

    pub fn of_cluster(self) -> Waiting {
        Waiting { step: None, fault: self }
    }
}
