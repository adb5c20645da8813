//! One thing that a change does to a cluster.

/// From the most dangerous.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Risk {
    Deletes,
    Notable,
    Routine,
}

pub type Changes = Vec<(Risk, String)>;
