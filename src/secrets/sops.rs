//! The SOPS file format with age, for the values of a Secret.

use std::io::{Read, Write};

use aes_gcm::aead::consts::U32;
use aes_gcm::aead::{Aead, Payload};
use aes_gcm::aes::Aes256;
use aes_gcm::{AesGcm, KeyInit};
use age::armor::{ArmoredReader, ArmoredWriter, Format};
use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use regex_lite::Regex;
use secrecy::zeroize::Zeroizing;
use serde::Serialize;
use sha2::{Digest, Sha256, Sha512};

use super::keyring::Keyring;
pub use crate::api::sops::{CIPHERTEXT_PREFIX, SECTIONS, hides_all_values, is_ciphertext};
use crate::plan::{Plaintext, parse_recipient};
use crate::yaml::Node;

pub const VALUES_REGEX: &str = "^(data|stringData)$";
/// The release whose format this writes.
const VERSION: &str = "3.13.1";

const TAG_LENGTH: usize = 16;

/// sops uses a 32-byte IV.
type Cipher = AesGcm<Aes256, U32>;

/// One value of a Secret in clear; under `data` it is still base64.
pub struct Value {
    pub section: &'static str,
    pub key: String,
    pub text: Plaintext,
}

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

/// The section, key and node of each value of a Secret.
pub fn entries(secret: &Node) -> impl Iterator<Item = (&'static str, &str, &Node)> {
    SECTIONS.into_iter().flat_map(move |section| {
        secret[section].entries().iter().map(move |(key, value)| (section, key.as_ref(), value))
    })
}

/// Whether `text` is an encrypted dotenv file to which a value was added in clear.
pub fn has_clear_line(text: &str) -> bool {
    let lines = || {
        text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once('='))
    };
    let is_clear = |(key, value): (&str, &str)| {
        !key.starts_with("sops_")
            && !key.ends_with("_unencrypted")
            && !value.trim().is_empty()
            && !value.starts_with(CIPHERTEXT_PREFIX)
    };
    lines().any(|line| line == ("sops_unencrypted_suffix", "_unencrypted")) && lines().any(is_clear)
}

/// The length in bytes of a value, which its ciphertext shows.
pub fn length_of(value: &Node) -> Option<usize> {
    let data =
        value.text().strip_prefix(CIPHERTEXT_PREFIX)?.strip_prefix("data:")?.split(',').next()?;
    BASE64_STANDARD.decode(data).ok().map(|bytes| bytes.len())
}

/// Whether the file's own rules leave this value unencrypted.
pub fn is_meant_to_be_clear(sealed: &Node, section: &str, key: &str) -> bool {
    let rule = |name: &str| sealed["sops"][name].as_str().filter(|text| !text.is_empty());
    let ends_with = |suffix: &str| section.ends_with(suffix) || key.ends_with(suffix);
    let matches = |pattern: &str| {
        Regex::new(pattern).is_ok_and(|regex| regex.is_match(section) || regex.is_match(key))
    };
    rule("unencrypted_suffix").is_some_and(ends_with)
        || rule("encrypted_suffix").is_some_and(|suffix| !ends_with(suffix))
        || rule("unencrypted_regex").is_some_and(matches)
        || rule("encrypted_regex").is_some_and(|pattern| !matches(pattern))
        || rule("unencrypted_comment_regex").or(rule("encrypted_comment_regex")).is_some()
}

/// Each group of keys. A file without `key_groups` has one.
pub fn key_groups(sealed: &Node) -> &[Node] {
    match sealed["sops"]["key_groups"].items() {
        [] => std::slice::from_ref(&sealed["sops"]),
        groups => groups,
    }
}

/// The kinds of key other than age that a group has, such as `kms`.
pub fn other_kinds_in(group: &Node) -> impl Iterator<Item = &str> {
    let lists =
        group.entries().iter().filter(|(kind, keys)| kind != "age" && !keys.items().is_empty());
    lists.map(|(kind, _)| kind.as_ref())
}

pub fn other_key_kinds(sealed: &Node) -> Vec<&str> {
    key_groups(sealed).iter().flat_map(other_kinds_in).collect()
}

fn age_entries(sealed: &Node) -> impl Iterator<Item = &Node> {
    key_groups(sealed).iter().flat_map(|group| group["age"].items())
}

pub fn recipients(sealed: &Node) -> Vec<&str> {
    age_entries(sealed).map(|entry| entry["recipient"].text()).collect()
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
    if key_groups(sealed).len() > 1 {
        return Err(
            "its key is split over several key groups, which only sops can combine".to_owned()
        );
    }
    let identities = keyring.identities()?;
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
    let cipher = age_entries(sealed)
        .find_map(unwrap)
        .ok_or("no key in SOPS_AGE_KEY or SOPS_AGE_KEY_FILE decrypts it")?;
    let open = |(section, key, value): (&'static str, &str, &Node)| {
        let text = decrypt_value(&cipher, value.text(), &format!("{section}:{key}:"));
        let text = text.ok_or_else(|| format!("its value `{key}` is damaged"))?;
        Ok(Value { section, key: key.to_owned(), text: Plaintext::new(text) })
    };
    entries(sealed).map(open).collect()
}

fn decrypt_value(cipher: &Cipher, text: &str, context: &str) -> Option<Vec<u8>> {
    let Some(fields) = text.strip_prefix(CIPHERTEXT_PREFIX) else {
        return Some(text.as_bytes().to_vec());
    };
    let mut fields = fields.split(',');
    let mut next = |name: &str| BASE64_STANDARD.decode(fields.next()?.strip_prefix(name)?).ok();
    let (data, iv, tag) = (next("data:")?, next("iv:")?, next("tag:")?);
    let iv: [u8; 32] = iv.try_into().ok()?;
    cipher.decrypt(&iv.into(), Payload { msg: &[data, tag].concat(), aad: context.as_bytes() }).ok()
}

/// Whether one age key is enough to decrypt it and to seal it again.
pub fn is_age_only(sealed: &Node) -> bool {
    key_groups(sealed).len() == 1 && other_key_kinds(sealed).is_empty()
}
