//! Errors, warnings and notes, each with the file and field that it is about.

mod code;
mod consolidate;
mod field;
mod fold;
mod message;
mod parallel;
mod source_map;
mod text;

pub use self::code::{Code, Severity};
pub use self::consolidate::consolidate;
pub use self::field::{FieldPath, Segment};
pub use self::fold::fold;
pub use self::message::{Diagnostic, Locate, Problem, ResourceRef, has_error};
pub use self::parallel::par_map;
pub use self::source_map::SourceMap;
pub use self::text::{
    HIDDEN, abbreviate, count, did_you_mean, list_of, nearest, one_line, replace_word, shell_word,
};
