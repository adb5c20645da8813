//! The promises hold for random configs and random edits.

mod properties;
mod slow;
