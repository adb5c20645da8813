//! What shows that sops has encrypted an object.

use crate::yaml::Node;

/// The fields of a Secret that have its values, in kustomize's order.
pub const SECTIONS: [&str; 2] = ["data", "stringData"];
pub const CIPHERTEXT_PREFIX: &str = "ENC[AES256_GCM,";

pub fn is_ciphertext(value: &Node) -> bool {
    value.text().starts_with(CIPHERTEXT_PREFIX)
}

/// Whether no value of the Secret is in clear. sops leaves an empty one as it is.
pub fn hides_all_values(secret: &Node) -> bool {
    let mut values = SECTIONS.iter().flat_map(|section| secret[section].entries());
    secret["sops"].is_map()
        && values.all(|(_, value)| value.as_str() == Some("") || is_ciphertext(value))
}
