//! The markers that Git leaves in a file that it could not merge.

use crate::yaml::Position;

/// Where the first of them is.
pub fn conflict_in(text: &str) -> Option<Position> {
    if !text.contains("\n>>>>>>> ") {
        return None;
    }
    let (line, _) = (1..).zip(text.lines()).find(|(_, line)| line.starts_with("<<<<<<< "))?;
    Some(Position { line, column: 1 })
}
