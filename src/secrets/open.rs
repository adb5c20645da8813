//! Secrets in clear, for the commands that talk to a cluster. They stay in memory.

use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::inspect::decoded;
use super::keyring::{self, Keyring};
use super::sops;
use crate::diagnostic::HIDDEN;
use crate::plan::Plaintext;
use crate::yaml::Node;

/// A shorter value would match ordinary words.
const MIN_HIDDEN_LENGTH: usize = 4;

/// A Secret in clear as an API server stores it. With only `data`, applying it again changes nothing.
pub fn as_stored(secret: &Node) -> Result<Node, String> {
    let mut stored = secret.clone();
    stored.retain(|key, _| !sops::SECTIONS.contains(&key));
    for value in clear(secret) {
        let bytes =
            decoded(&value).ok_or_else(|| format!("`data.{}` is not valid base64", value.key))?;
        stored.entry("data").set(value.key, BASE64_STANDARD.encode(bytes.expose()));
    }
    Ok(stored)
}

/// The Secret as it was before it was sealed, which is what Flux substitutes in.
pub fn decrypt(sealed: &Node, keyring: &Keyring) -> Result<Node, String> {
    let mut secret = sealed.clone();
    secret.remove("sops");
    for value in sops::decrypt(sealed, keyring)? {
        let text = String::from_utf8_lossy(value.text.expose()).into_owned();
        secret.entry(value.section).set(value.key, text);
    }
    Ok(secret)
}

fn clear(secret: &Node) -> Vec<sops::Value> {
    let value = |(section, key, node): (_, &str, &Node)| sops::Value {
        section,
        key: key.to_owned(),
        text: Plaintext::new(node.text()),
    };
    sops::entries(secret).map(value).collect()
}

/// The values of a generated key's Secret. There are none if no key at hand decrypts it.
pub fn private_keys_in(sealed: &Node, keyring: &Keyring) -> Vec<Plaintext> {
    let values = sops::decrypt(sealed, keyring).unwrap_or_default();
    values.into_iter().map(|value| value.text).collect()
}

/// The public keys of the age keys in a Secret that Flux would load.
pub fn public_keys_in(secret: &Node, ending: &str) -> Vec<String> {
    let files = clear(secret).into_iter().filter(|value| value.key.ends_with(ending));
    files.filter_map(|value| decoded(&value)).flat_map(|file| keyring::public_keys(&file)).collect()
}

/// Another program's message, without any value of these Secrets.
pub fn redact<'s>(message: &str, secrets: impl IntoIterator<Item = &'s Node>) -> String {
    let values = secrets.into_iter().flat_map(clear);
    let texts: Vec<Plaintext> =
        values.flat_map(|value| [decoded(&value), Some(value.text)]).flatten().collect();
    let lines =
        texts.iter().filter_map(|text| str::from_utf8(text.expose()).ok()).flat_map(str::lines);
    let mut lines: Vec<&str> =
        lines.map(str::trim).filter(|line| line.len() >= MIN_HIDDEN_LENGTH).collect();
    // A value may contain another.
    lines.sort_by_key(|line| Reverse(line.len()));
    lines.into_iter().fold(message.to_owned(), |message, line| message.replace(line, HIDDEN))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_that_contains_another_is_hidden_whole() {
        let secret =
            crate::yaml::parse("stringData: {database: shop, password: shop-S3cret}").unwrap();
        assert_eq!(super::redact("bad shop-S3cret in shop", [&secret]), "bad <hidden> in <hidden>");
    }
}
