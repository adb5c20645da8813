//! The helpers in `support` fail when they should.

mod helpers;

mod with_tools {
    mod driver;
}
