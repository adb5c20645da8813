//! One thing that a change does to a cluster.

/// From the most dangerous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Risk {
    Deletes,
    Notable,
    Routine,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Change {
    pub risk: Risk,
    pub what: String,
}

pub type Changes = Vec<Change>;

impl Change {
    pub fn deletes(what: impl Into<String>) -> Change {
        Change { risk: Risk::Deletes, what: what.into() }
    }

    pub fn notable(what: impl Into<String>) -> Change {
        Change { risk: Risk::Notable, what: what.into() }
    }

    pub fn routine(what: impl Into<String>) -> Change {
        Change { risk: Risk::Routine, what: what.into() }
    }
}
