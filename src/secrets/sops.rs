//! The SOPS file format with age, for the values of a Secret.

use std::io::{Read, Write};

use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes256;
use aes_gcm::{AesGcm, KeyInit};
use age::armor::{ArmoredReader, ArmoredWriter, Format};
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use secrecy::zeroize::Zeroizing;
use serde::Serialize;
use sha2::{Digest, Sha256, Sha512};

use super::keyring::Keyring;
pub use super::value::Value;
use crate::api::sops::{CIPHERTEXT_PREFIX, age_entries};
pub use crate::api::sops::{
    SECTIONS, VALUES_REGEX, entries, hides_all_values, is_age_only, is_ciphertext, key_groups,
    length_of, other_key_kinds, recipients,
};
use crate::plan::{Plaintext, parse_recipient};
use crate::yaml::Node;

/// The release whose format this writes.
const VERSION: &str = "3.13.1";

const TAG_LENGTH: usize = 16;

/// sops uses a 32-byte IV.
type Cipher = AesGcm<Aes256, U32>;

/// The `sops` block of a sealed file.
#[derive(Serialize)]
struct Metadata<'a> {
    age: Vec<WrappedKey<'a>>,
    encrypted_regex: &'static str,
    lastmodified: &'a str,
    mac: String,
    mac_only_encrypted: bool,
    version: &'static str,
}

/// The data key, encrypted to one recipient.
#[derive(Serialize)]
struct WrappedKey<'a> {
    enc: String,
    recipient: &'a str,
}

/// Adds the values and the `sops` block of `sealed` to `secret`.
pub fn with_ciphertext_of(sealed: &Node, mut secret: Node) -> Node {
    // The MAC follows the order of the sections too.
    let sections = sealed.entries().iter().filter(|(key, _)| SECTIONS.contains(&key.as_ref()));
    for (key, values) in sections.filter(|(_, values)| !values.entries().is_empty()) {
        secret.set(key.clone(), values.clone());
    }
    secret.set("sops", sealed["sops"].clone());
    secret
}

/// Adds `values`, in the order given, to `secret` under a new data key.
pub fn encrypt(mut secret: Node, values: &[Value], recipients: &[&str], now: &str) -> Result<Node> {
    let mut data_key = Zeroizing::new([0u8; 32]);
    getrandom::fill(&mut *data_key)?;
    let cipher = Cipher::new_from_slice(&*data_key)?;
    // This prefix distinguishes a MAC of the encrypted values from one of the whole file.
    let mut mac = Sha512::new_with_prefix(Sha256::digest("sops"));
    for Value { section, key, text } in values {
        mac.update(text.expose());
        let sealed = encrypt_value(&cipher, text.expose(), &format!("{section}:{key}:"))?;
        secret.entry(*section).set(key.clone(), sealed);
    }
    let wrapped = recipients
        .iter()
        .map(|recipient| Ok(WrappedKey { enc: wrap_key(&*data_key, recipient)?, recipient }));
    let metadata = Metadata {
        age: wrapped.collect::<Result<_>>()?,
        encrypted_regex: VALUES_REGEX,
        lastmodified: now,
        mac: encrypt_value(&cipher, hex::encode_upper(mac.finalize()).as_bytes(), now)?,
        mac_only_encrypted: true,
        version: VERSION,
    };
    secret.set("sops", Node::of(&metadata));
    Ok(secret)
}

fn encrypt_value(cipher: &Cipher, plain: &[u8], context: &str) -> Result<String> {
    if plain.is_empty() {
        return Ok(String::new());
    }
    let mut iv = [0u8; 32];
    getrandom::fill(&mut iv)?;
    let sealed = cipher.encrypt(&iv.into(), Payload { msg: plain, aad: context.as_bytes() })?;
    let (data, tag) = sealed.split_at(sealed.len() - TAG_LENGTH);
    let [data, iv, tag] = [data, &iv, tag].map(|bytes| BASE64_STANDARD.encode(bytes));
    Ok(format!("ENC[AES256_GCM,data:{data},iv:{iv},tag:{tag},type:str]"))
}

fn wrap_key(data_key: &[u8], recipient: &str) -> Result<String> {
    let recipient = parse_recipient(recipient).context("a recipient is not valid")?;
    let encryptor = age::Encryptor::with_recipients([recipient.as_ref()].into_iter())?;
    let mut writer =
        encryptor.wrap_output(ArmoredWriter::wrap_output(Vec::new(), Format::AsciiArmor)?)?;
    writer.write_all(data_key)?;
    Ok(String::from_utf8(writer.finish()?.finish()?)?)
}

/// The values in clear, or the reason why they cannot be decrypted. Like Flux, it checks each value's tag but not the file's MAC,
/// which other tools break by rewriting the file.
pub fn decrypt(sealed: &Node, keyring: &Keyring) -> Result<Vec<Value>, String> {
    open_each(sealed, keyring)?.into_iter().collect()
}

/// Like [`decrypt`], with the outcome for each value once the data key is known.
pub fn open_each(sealed: &Node, keyring: &Keyring) -> Result<Vec<Result<Value, String>>, String> {
    if let Some(values) = keyring.recall(sealed) {
        return Ok(values.iter().cloned().map(Ok).collect());
    }
    if key_groups(sealed).len() > 1 {
        return Err(
            "its key is split over several key groups, which only sops can combine".to_owned()
        );
    }
    let identities = keyring.identities_for(&recipients(sealed))?;
    let unwrap = |entry: &Node| {
        let decryptor =
            age::Decryptor::new_buffered(ArmoredReader::new(entry["enc"].text().as_bytes()))
                .ok()?;
        let mut reader =
            decryptor.decrypt(identities.iter().map(|identity| identity.as_ref() as _)).ok()?;
        let mut data_key = Zeroizing::new(Vec::new());
        reader.read_to_end(&mut data_key).ok()?;
        Cipher::new_from_slice(&data_key).ok()
    };
    let cipher = age_entries(sealed).find_map(unwrap).ok_or("none of your age keys decrypts it")?;
    let open = |(section, key, value): (&'static str, &str, &Node)| {
        let text = decrypt_value(&cipher, value.text(), &format!("{section}:{key}:"));
        let text = text.ok_or_else(|| format!("its value `{key}` is damaged"))?;
        Ok(Value { section, key: key.to_owned(), text: Plaintext::new(text) })
    };
    Ok(entries(sealed).map(open).collect())
}

fn decrypt_value(cipher: &Cipher, text: &str, context: &str) -> Option<Vec<u8>> {
    let Some(fields) = text.strip_prefix(CIPHERTEXT_PREFIX) else {
        return Some(text.as_bytes().to_vec());
    };
    let mut fields = fields.split(',');
    let mut next = |name: &str| BASE64_STANDARD.decode(fields.next()?.strip_prefix(name)?).ok();
    let data = next("data:")?;
    let iv = next("iv:")?;
    let tag = next("tag:")?;
    let iv: [u8; 32] = iv.try_into().ok()?;
    cipher.decrypt(&iv.into(), Payload { msg: &[data, tag].concat(), aad: context.as_bytes() }).ok()
}
