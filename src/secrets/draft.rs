//! One of the user's Secrets in clear, while a `secret` command changes it. It stays in memory.

use std::time::SystemTime;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::embed::SecretFile;
use super::inspect::{clear_values, decoded, prepare_for_sealing};
use super::keyring::Keyring;
use super::sealer::{self, Sealer};
use super::{open, sops};
use crate::api::core::PULL_SECRET_TYPE;
use crate::api::secret_values::{self, COPIES_OF_OBJECT};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::krm::{self, Identity, ObjectExt};
use crate::layout::annotation;
use crate::package::{Package, PackageSource};
use crate::plan::Plaintext;
use crate::yaml::{self, Node};

const PULL_SECRET_KEY: &str = ".dockerconfigjson";

#[derive(Clone)]
pub struct Draft(Node);

/// Who is to decrypt it.
pub struct Audience<'a> {
    pub recipients: &'a [String],
    /// Whether a render is to keep it sealed to `hub.recipients`.
    pub is_secret_source: bool,
}

impl Draft {
    pub fn new(name: &str) -> Draft {
        let metadata = Node::pairs([("name", name)]);
        Draft(Node::pairs([
            ("apiVersion", "v1".into()),
            ("kind", "Secret".into()),
            ("metadata", metadata),
        ]))
    }

    /// The error is the reason why it cannot be decrypted.
    pub fn open(secret: &Node, keyring: &Keyring) -> Result<Draft, String> {
        Ok(Draft(if secret.is_sealed() { open::decrypt(secret, keyring)? } else { secret.clone() }))
    }

    /// Everything but its values, which takes no key.
    pub fn emptied(secret: &Node) -> Draft {
        Draft(sealer::without_values(secret.clone()))
    }

    /// The text of a file with one Secret in clear.
    pub fn parse(text: &str) -> Result<Draft, Diagnostic> {
        let invalid =
            |cause: String, remedy: &str| Diagnostic::new(Code::INVALID_SECRET, cause, remedy);
        let documents = yaml::documents(text).map_err(|error| {
            invalid(
                format!("line {} is not valid YAML", error.position.line),
                "put each value in quotes",
            )
        })?;
        match &documents[..] {
            [(own_text, secret)]
                if Identity::of(secret).is("", "Secret") && !secret.name().is_empty() =>
            {
                clear_values(secret)?;
                prepare_for_sealing(secret.clone(), own_text)?;
                Ok(Draft(secret.clone()))
            }
            _ => Err(invalid(
                "the file must have one Secret with a name, and nothing else".to_owned(),
                "give each Secret a file of its own",
            )),
        }
    }

    /// Whether this program can seal it again, and lose nothing. sops does that for any other.
    pub fn can_replace(text: &str) -> bool {
        let documents = yaml::documents(text).unwrap_or_default();
        let [(_, secret)] = &documents[..] else { return false };
        let is_plain_age = sops::is_age_only(secret) && !text.contains("type:comment]");
        let has_clear_metadata =
            !yaml::to_json(&secret["metadata"]).contains(crate::api::sops::CIPHERTEXT_PREFIX);
        Identity::of(secret).is("", "Secret")
            && (!secret.is_sealed() || (is_plain_age && has_clear_metadata))
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    pub fn annotate(&mut self, key: &'static str, value: &str) {
        krm::annotation::set(&mut self.0, key, value);
    }

    pub fn values(&self) -> Vec<Plaintext> {
        clear_values(&self.0).unwrap_or_default().iter().filter_map(decoded).collect()
    }

    /// A key stays in its section, since Flux substitutes variables only in `stringData`.
    pub fn set(&mut self, key: &str, value: &[u8]) {
        if key == PULL_SECRET_KEY && self.0["type"].is_null() {
            self.0.set("type", PULL_SECRET_TYPE);
        }
        match str::from_utf8(value) {
            Ok(text) if self.0["data"].get(key).is_none() => {
                self.0.entry("stringData").set(key, text)
            }
            _ => {
                self.take("stringData", key);
                self.0.entry("data").set(key, BASE64_STANDARD.encode(value));
            }
        }
    }

    /// For an editor: every value that is text stands as text.
    pub fn to_text(&self) -> String {
        let mut shown = self.clone();
        krm::annotation::all_mut(&mut shown.0).remove(annotation::SEALED);
        shown.drop_empty_annotations();
        for (key, encoded) in self.0["data"].entries() {
            let text = secret_values::decode(encoded.text().as_bytes())
                .and_then(|bytes| String::from_utf8(bytes).ok());
            if let Some(text) = text
                && self.0["stringData"].get(key).is_none()
            {
                shown.take("data", key);
                shown.0.entry("stringData").set(key.clone(), text);
            }
        }
        yaml::to_yaml(&shown.0)
    }

    /// What the user has made of [`to_text`](Self::to_text).
    pub fn edited(&self, text: &str) -> Result<Draft, Diagnostic> {
        let mut edited = Draft::parse(text)?;
        for (key, _) in self.0["data"].entries() {
            if let Some(value) = edited.take("stringData", key) {
                edited.0.entry("data").set(key.clone(), BASE64_STANDARD.encode(value.text()));
            }
        }
        Ok(edited)
    }

    /// The text of its sealed file. From then on, `keyring` can read that.
    pub fn seal(
        &self,
        file: &str,
        audience: &Audience<'_>,
        keyring: &mut Keyring,
        now: SystemTime,
    ) -> Result<String, Diagnostic> {
        let mut values = clear_values(&self.0)?;
        let mut public = Draft(prepare_for_sealing(self.0.clone(), "")?);
        if !audience.is_secret_source {
            krm::annotation::all_mut(&mut public.0).remove(annotation::SEALED);
            public.drop_empty_annotations();
        }
        let package = Package::new(Vec::new(), PackageSource::default());
        let recipients = Vec::from_iter(audience.recipients.iter().map(String::as_str));
        let sealed = Sealer::new(&package, keyring, now).seal(
            public.0,
            &mut values,
            &recipients,
            &FieldPath::default(),
            file,
        )?;
        keyring.remember(&sealed, values);
        Ok(package.format.emit(&sealed, file))
    }

    /// The object without the annotations that may repeat its values, for sops to encrypt.
    pub fn without_copies(&self) -> String {
        let mut secret = self.clone();
        secret.0.entry("metadata").remove("managedFields");
        krm::annotation::all_mut(&mut secret.0).retain(|key, _| !COPIES_OF_OBJECT.contains(&key));
        secret.drop_empty_annotations();
        yaml::to_yaml(&secret.0)
    }

    fn take(&mut self, section: &str, key: &str) -> Option<Node> {
        self.0.get(section)?;
        let value = self.0.entry(section).remove(key);
        if self.0[section].entries().is_empty() {
            self.0.remove(section);
        }
        value
    }

    fn drop_empty_annotations(&mut self) {
        self.0
            .entry("metadata")
            .retain(|key, value| key != "annotations" || !value.entries().is_empty());
    }
}

impl From<Draft> for SecretFile {
    fn from(draft: Draft) -> SecretFile {
        SecretFile {
            file: draft.name().to_owned(),
            text: String::new(),
            object: draft.0,
            stamp: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_editor_sees_text_and_each_value_returns_to_its_section() {
        let stored = "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {text: JHtYfQ==, bytes: /w==}, stringData: {own: b}}";
        let draft = Draft::parse(stored).unwrap();
        let text = draft.to_text();
        assert!(text.contains("${X}") && text.contains("/w=="), "{text}");
        let edited = draft.edited(&text.replace("${X}", "${Y}")).unwrap().0;
        assert_eq!(
            [edited["data"]["bytes"].text(), edited["data"]["text"].text()],
            ["/w==", "JHtZfQ=="]
        );
        assert_eq!(edited["stringData"]["own"].text(), "b");
    }
}
