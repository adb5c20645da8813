//! Opens a Secret that the product has sealed, for the fast tests, which have no sops program.
//! It shares no code with the product, and `harness/helpers.rs` compares it with sops.

use std::io::Read;

use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes256;
use aes_gcm::{AesGcm, KeyInit};
use age::armor::ArmoredReader;
use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use sha2::{Digest, Sha256, Sha512};

use super::yaml::{self, elements, text};

/// AES-256-GCM with the 32-byte IV that sops uses.
type Cipher = AesGcm<Aes256, U32>;

/// Decrypts the document and checks its MAC, as `sops decrypt` does.
pub fn decrypt(sealed: &str, identity: &str) -> Result<Value> {
    let mut document = yaml::document(sealed);
    let fields = document.as_object_mut().context("the document is not a map")?;
    let metadata = fields.shift_remove("sops").context("the document is not sealed")?;
    // Not an error value, which a test would take for proof that the key does not fit.
    assert!(
        metadata["mac_only_encrypted"] == true,
        "only the sops program can check this MAC: move the test into a `with_tools` module"
    );
    let cipher = Cipher::new_from_slice(&data_key(&metadata, identity)?)?;

    // sops starts a MAC of only the encrypted values with this hash.
    let mut mac = Sha512::new_with_prefix(Sha256::digest("sops"));
    let sections = fields.iter_mut().filter(|(name, _)| ["data", "stringData"].contains(&&***name));
    for (section, values) in sections {
        for (key, value) in values.as_object_mut().into_iter().flatten() {
            // With another `encrypted_regex`, some of the values are not encrypted.
            if metadata["encrypted_regex"] != "^(data|stringData)$"
                && !text(value).starts_with("ENC[")
            {
                continue;
            }
            let plaintext = decrypt_value(&cipher, text(value), &format!("{section}:{key}:"))?;
            mac.update(&plaintext);
            *value = plaintext.into();
        }
    }
    let stored = decrypt_value(&cipher, text(&metadata["mac"]), text(&metadata["lastmodified"]))?;
    ensure!(stored == hex::encode_upper(mac.finalize()), "the MAC does not match");
    Ok(document)
}

fn data_key(metadata: &Value, identity: &str) -> Result<Vec<u8>> {
    let identity: age::x25519::Identity = identity.parse().expect("an X25519 age key");
    let unwrap = |entry: &Value| -> Result<Vec<u8>> {
        let armored = ArmoredReader::new(text(&entry["enc"]).as_bytes());
        let identities = [&identity as &dyn age::Identity].into_iter();
        let mut key = Vec::new();
        age::Decryptor::new(armored)?.decrypt(identities)?.read_to_end(&mut key)?;
        Ok(key)
    };
    let key = elements(&metadata["age"]).iter().find_map(|entry| unwrap(entry).ok());
    key.context("the document is not sealed to this key")
}

fn decrypt_value(cipher: &Cipher, value: &str, additional_data: &str) -> Result<String> {
    if value.is_empty() {
        return Ok(String::new());
    }
    let fields =
        value.strip_prefix("ENC[AES256_GCM,").and_then(|rest| rest.strip_suffix(",type:str]"));
    let fields = fields.context("a value is not an encrypted string")?;
    let field = |name: &str| -> Result<Vec<u8>> {
        let encoded = fields.split(',').find_map(|field| field.strip_prefix(name));
        Ok(BASE64_STANDARD.decode(encoded.with_context(|| format!("no {name} in a value"))?)?)
    };
    let iv: [u8; 32] = field("iv:")?.as_slice().try_into()?;
    let ciphertext = [field("data:")?, field("tag:")?].concat();
    let payload = Payload { msg: &ciphertext, aad: additional_data.as_bytes() };
    Ok(String::from_utf8(cipher.decrypt(&iv.into(), payload)?)?)
}
