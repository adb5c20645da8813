//! Gets at the secret values that `apply` delivers: sealed ones, and those in the environment.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::api::sops::is_age_only;
use crate::diagnostic::{Code, Diagnostic, one_line};
use crate::krm::{Identity, ObjectExt};
use crate::ops::context::Context;
use crate::plan::values::{SecretReader, ValuesSource};
use crate::plan::{Origin, Secret, Step};
use crate::secrets::{self, Keyring};
use crate::tools::Sops;
use crate::yaml::Node;

/// `apply` lacks an environment variable that the config names.
const MISSING_VARIABLE: Code = Code::error("missing-variable");
const SET_KEY: &str = "set SOPS_AGE_KEY_FILE to the key of `hub.recipients`, or copy the file that `init` created to ~/.config/bootstrap-cluster";

pub struct SecretValues<'s> {
    context: &'s Context,
    keyring: Keyring,
}

impl<'s> SecretValues<'s> {
    pub fn new(context: &'s Context) -> Self {
        SecretValues { context, keyring: context.keyring_with_command() }
    }

    /// An error for each variable that the step reads, and that has no value.
    pub fn missing_variables(&self, step: &Step) -> Vec<Diagnostic> {
        let mut wanted = Vec::new();
        for secret in step.secrets() {
            if let Origin::Env(variables) = &secret.origin {
                wanted.extend(variables.iter().map(|(_, name)| (name, secret.field.key("env"))));
            }
        }
        for source in step.chart().into_iter().flat_map(|chart| &chart.values_from) {
            if let ValuesSource::Env { variable, .. } = source {
                wanted.push((variable, step.field.key("valuesFrom")));
            }
        }
        wanted
            .into_iter()
            .filter_map(|(name, field)| Some(self.variable(name).err()?.at(field)))
            .collect()
    }

    /// Gives `object`, which `secret` has planned, the values of its variables.
    pub fn fill(&self, object: &mut Node, secret: &Secret) -> Result<(), Diagnostic> {
        if let Origin::Env(variables) = &secret.origin {
            for (key, name) in variables {
                object.entry("data").set(key.clone(), BASE64_STANDARD.encode(self.variable(name)?));
            }
        }
        Ok(())
    }

    /// The Secret as it was before it was sealed. sops opens what takes more than an age key.
    pub fn decrypt(&self, sealed: &Node) -> Result<Node, Diagnostic> {
        let error = |reason: String, remedy: &str| {
            let cause = format!("cannot decrypt {}: {reason}", Identity::of(sealed));
            Diagnostic::new(Code::NEEDS_PRIVATE_KEY, cause, remedy)
        };
        match secrets::decrypt(sealed, &self.keyring) {
            Ok(secret) => Ok(secret),
            Err(reason) if is_age_only(sealed) => Err(error(reason, SET_KEY)),
            Err(_) => {
                let keys = self.keyring.private_keys_for(&secrets::recipients(sealed));
                let keys = Vec::from_iter(keys.iter().map(|key| key.expose()));
                Sops::new().and_then(|sops| sops.decrypt(sealed, &keys)).map_err(|failure| {
                    let reason = one_line(&failure);
                    error(reason, "log in, so that `sops decrypt` opens its file")
                })
            }
        }
    }
}

impl SecretReader for SecretValues<'_> {
    fn open(&self, secret: &Node) -> Result<Node, Diagnostic> {
        let clear = if secret.is_sealed() { &self.decrypt(secret)? } else { secret };
        secrets::as_stored(clear).map_err(|reason| {
            Diagnostic::new(
                Code::INVALID_SECRET,
                format!("in {}, {reason}", Identity::of(secret)),
                "fix the manifest",
            )
        })
    }

    fn variable(&self, name: &str) -> Result<String, Diagnostic> {
        let missing = |state: &str, remedy: &str| {
            Err(Diagnostic::new(
                MISSING_VARIABLE,
                format!("the environment variable {name} {state}"),
                remedy,
            ))
        };
        match self.context.variable(name) {
            // 1Password's reference, which would replace a working credential.
            Some(value) if value.starts_with("op://") => {
                missing("has a reference, and not its value", "start this with `op run --`")
            }
            Some(value) if !value.trim().is_empty() => Ok(value),
            _ => missing(
                "is not set, or has no text",
                "export it, or start this with your secret manager, as in `op run --`",
            ),
        }
    }
}
