//! One value of a Secret, in clear.

use crate::plan::Plaintext;

/// One value of a Secret in clear; under `data` it is still base64.
#[derive(Clone)]
pub struct Value {
    pub section: &'static str,
    pub key: String,
    pub text: Plaintext,
}
