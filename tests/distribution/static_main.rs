//! The program once more, so that linking it statically leaves the tests' own binary alone.

include!("../../src/main.rs");
