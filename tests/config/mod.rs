//! The config: its forms, its mistakes, its limits and its schema.

mod decoder;
mod fields;
mod misplaced_secrets;
mod mistakes;
mod plain_http;
mod remedies;
mod saved;
mod schema;
mod text;
mod typed;

mod slow {
    mod limits;
    mod multipliers;
}

mod with_tools {
    mod all_sections;
    mod crd;
}
