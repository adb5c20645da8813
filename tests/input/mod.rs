//! Input and output: real files, mistakes, limits, `explain` and `schema`.

mod broken;
mod explain;
mod limits;
mod mistakes;
mod multipliers;
mod saved;
mod schema;
mod secrets;
mod text;
mod typed;

mod with_tools {
    mod hosts;
}
