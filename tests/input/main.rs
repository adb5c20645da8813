//! What a user hands in and gets back: real files, mistakes, limits, `explain` and `schema`.

#[path = "../support/mod.rs"]
mod support;

mod broken;
mod explain;
mod hosts;
mod limits;
mod mistakes;
mod sample;
mod saved;
mod schema;
mod secrets;
mod text;
mod typed;
