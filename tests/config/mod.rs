//! The config: its forms, its mistakes, its limits and its schema.

mod decoder;
mod fields;
mod limits;
mod misplaced_secrets;
mod mistakes;
mod plain_http;
mod remedies;
mod saved;
mod schema;
mod text;
mod typed;

mod slow {
    mod multipliers;
    mod size;
}

mod with_tools {
    mod all_sections;
    mod crd;
}
