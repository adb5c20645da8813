//! What sops and the API server require of a Secret's values, as far as that shows without a key.

use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};

use super::sops;
use crate::diagnostic::{Code, Diagnostic};
use crate::yaml::Node;

/// Annotations in which other tools keep a copy of the whole object.
pub const COPIES_OF_OBJECT: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kapp.k14s.io/original",
    "objectset.rio.cattle.io/applied",
];
/// The API server's limit on the sum of the decoded values.
pub const MAX_BYTES: usize = 1 << 20;
/// Where openssl and base64 break their lines.
const LINE_WIDTHS: [usize; 2] = [64, 76];

/// Go does not mind unused bits in the last character.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// The bytes of a value under `data`. Like the API server, it skips line breaks.
pub fn decode(base64: &[u8]) -> Option<Vec<u8>> {
    let joined: Vec<u8> = base64.iter().copied().filter(|byte| !b"\r\n".contains(byte)).collect();
    BASE64.decode(joined).ok()
}

/// Checks that each value of a sealed Secret decrypts to a string.
pub fn check_ciphertext(secret: &Node) -> Result<(), Diagnostic> {
    for (section, key, value) in sops::entries(secret) {
        let is_clear_on_purpose =
            matches!(value, Node::Str(_)) && sops::is_meant_to_be_clear(secret, section, key);
        let (cause, remedy) = if value.as_str() == Some("") {
            continue;
        } else if !sops::is_ciphertext(value) {
            if is_clear_on_purpose {
                continue;
            }
            ("is in clear", "remove it, and add it with `sops edit`")
        } else if !value.text().ends_with(",type:str]") {
            ("is not a string, so Kubernetes would reject it", "quote it with `sops edit`")
        } else {
            continue;
        };
        let cause = format!("in this sealed Secret, `{key}` {cause}");
        return Err(Diagnostic::new(Code::INVALID_SECRET, cause, remedy));
    }
    Ok(())
}

/// Checks that each value under `data` is base64, or if it is sealed, that its length allows it.
pub fn check_base64(secret: &Node) -> Result<(), Diagnostic> {
    for (key, value) in secret["data"].entries() {
        if least_size("data", value).is_none() {
            return Err(not_base64(key));
        }
    }
    Ok(())
}

pub fn not_base64(key: &str) -> Diagnostic {
    Diagnostic::new(
        Code::INVALID_SECRET,
        format!("`data.{key}` is not valid base64, so Kubernetes would reject the Secret"),
        "encode it, or move it to `stringData`",
    )
}

pub fn check_size(secret: &Node) -> Result<(), Diagnostic> {
    let mut size = 0;
    for (section, key, value) in sops::entries(secret) {
        let is_replaced = section == "data" && secret["stringData"].get(key).is_some();
        if !is_replaced {
            size += least_size(section, value).unwrap_or(0);
        }
    }
    if size <= MAX_BYTES {
        return Ok(());
    }
    Err(Diagnostic::new(
        Code::TOO_LARGE,
        "the Secret's values have more than 1 MiB together, so Kubernetes would reject it",
        "split it into several Secrets",
    ))
}

/// The fewest bytes that the value can have on the cluster. `None` if it cannot be base64 where it
/// has to be.
fn least_size(section: &str, value: &Node) -> Option<usize> {
    match (section, sops::length_of(value)) {
        ("data", Some(length)) => least_decoded_size(length),
        ("data", None) => decode(value.text().as_bytes()).map(|bytes| bytes.len()),
        (_, length) => Some(length.unwrap_or(value.text().len())),
    }
}

/// Base64 has a multiple of four characters, apart from the line breaks in it and after it.
fn least_decoded_size(length: usize) -> Option<usize> {
    let mut candidates = Vec::new();
    for length in [length, length.saturating_sub(1)] {
        candidates.push(length);
        for width in LINE_WIDTHS {
            candidates.push(length - length.saturating_sub(1) / (width + 1));
        }
    }
    let characters = candidates.into_iter().filter(|count| count % 4 == 0).min()?;
    // The last two characters may be padding.
    Some((characters / 4 * 3).saturating_sub(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_length_of_real_base64_is_refused_or_overestimated() {
        for size in 1..400 {
            let text = BASE64.encode(vec![0; size]);
            for width in [64, 76, usize::MAX] {
                let length = text.len() + text.len().div_ceil(width);
                for length in [length, length - 1] {
                    assert!(least_decoded_size(length).is_some_and(|least| least <= size));
                }
            }
        }
        assert_eq!([6, 7].map(least_decoded_size), [None, None]);
    }
}
