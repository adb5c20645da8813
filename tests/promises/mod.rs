//! The promises hold for random configs and random edits.

mod slow {
    mod machine;
    mod properties;
}
