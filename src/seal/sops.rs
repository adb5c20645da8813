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
use sha2::{Digest, Sha256, Sha512};

use super::keyring::Keyring;
use crate::model::{Plaintext, parse_recipient};
use crate::yaml::{Node, map};

/// In kustomize's order.
pub const SECTIONS: [&str; 2] = ["data", "stringData"];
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

/// The section, key and node of each value of a Secret.
pub fn entries(secret: &Node) -> impl Iterator<Item = (&'static str, &str, &Node)> {
    SECTIONS.into_iter().flat_map(move |section| {
        secret[section].entries().iter().map(move |(key, value)| (section, key.as_ref(), value))
    })
}

pub fn is_ciphertext(value: &Node) -> bool {
    value.text().starts_with("ENC[AES256_GCM,")
}

fn age_entries(sealed: &Node) -> impl Iterator<Item = &Node> {
    let groups = sealed["sops"]["key_groups"].items().iter().chain([&sealed["sops"]]);
    groups.flat_map(|group| group["age"].items())
}

pub fn recipients(sealed: &Node) -> Vec<&str> {
    age_entries(sealed).map(|entry| entry["recipient"].text()).collect()
}

/// Gives `shell` the values and the `sops` block of `sealed`.
pub fn with_ciphertext_of(sealed: &Node, mut shell: Node) -> Node {
    // The MAC follows the order of the sections too.
    let sections = sealed.entries().iter().filter(|(key, _)| SECTIONS.contains(&key.as_ref()));
    for (key, values) in sections.filter(|(_, values)| !values.entries().is_empty()) {
        shell.set(key.clone(), values.clone());
    }
    shell.set("sops", sealed["sops"].clone());
    shell
}

/// Adds `values`, in the order given, to `shell` under a new data key.
pub fn encrypt(mut shell: Node, values: &[Value], recipients: &[&str], now: &str) -> Result<Node> {
    let mut data_key = Zeroizing::new([0u8; 32]);
    getrandom::fill(&mut *data_key)?;
    let cipher = Cipher::new_from_slice(&*data_key)?;
    // This start keeps a MAC over the encrypted values apart from one over the whole file.
    let mut mac = Sha512::new_with_prefix(Sha256::digest("sops"));
    for Value { section, key, text } in values {
        mac.update(text.expose());
        let sealed = encrypt_value(&cipher, text.expose(), &format!("{section}:{key}:"))?;
        shell.entry(*section).set(key.clone(), sealed);
    }
    let wrap = |recipient: &&str| {
        Ok(map! {"enc" => wrap_key(&*data_key, recipient)?, "recipient" => *recipient})
    };
    let block = map! {
        "age" => Node::List(recipients.iter().map(wrap).collect::<Result<_>>()?),
        "encrypted_regex" => VALUES_REGEX,
        "lastmodified" => now,
        "mac" => encrypt_value(&cipher, hex::encode_upper(mac.finalize()).as_bytes(), now)?,
        "mac_only_encrypted" => true,
        "version" => VERSION,
    };
    shell.set("sops", block);
    Ok(shell)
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

/// The values in clear, or why not. Like Flux, it checks each value's tag but not the file's MAC,
/// which other tools break by rewriting the file.
pub fn decrypt(sealed: &Node, keyring: &Keyring) -> Result<Vec<Value>, String> {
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
        .ok_or("no key in SOPS_AGE_KEY or SOPS_AGE_KEY_FILE opens it")?;
    let open = |(section, key, value): (&'static str, &str, &Node)| {
        let text = decrypt_value(&cipher, value.text(), &format!("{section}:{key}:"));
        let text = text.ok_or_else(|| format!("its value `{key}` is damaged"))?;
        Ok(Value { section, key: key.to_owned(), text: Plaintext::new(text) })
    };
    entries(sealed).map(open).collect()
}

fn decrypt_value(cipher: &Cipher, text: &str, context: &str) -> Option<Vec<u8>> {
    if text.is_empty() {
        return Some(Vec::new());
    }
    let mut fields = text.strip_prefix("ENC[AES256_GCM,")?.split(',');
    let mut next = |name: &str| BASE64_STANDARD.decode(fields.next()?.strip_prefix(name)?).ok();
    let (data, iv, tag) = (next("data:")?, next("iv:")?, next("tag:")?);
    let iv: [u8; 32] = iv.try_into().ok()?;
    cipher.decrypt(&iv.into(), Payload { msg: &[data, tag].concat(), aad: context.as_bytes() }).ok()
}
