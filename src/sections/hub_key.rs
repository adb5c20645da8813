//! `hub.keyFrom`: the recipients of a hub that another package bootstraps.
//!
//! They follow that package, so a key that is withdrawn there is withdrawn here too.

use crate::api::sops;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::layout::{ItemId, annotation};
use crate::package::{self, Package};
use crate::yaml;

pub const FIELD: &str = "hub.keyFrom";

/// Those that the hub's key is sealed to, and then its newest public key. `file` starts at the package.
pub fn recipients(file: &str, package: &Package<'_>) -> Result<Vec<String>, Diagnostic> {
    let text = package.read_file(file).map_err(|error| error.at(FIELD))?;
    let key = yaml::parse(&text).unwrap_or_default();
    let is_key = key.annotation(annotation::ID) == Some(ItemId::KEY.as_str());
    let (cause, remedy) = match package::public_keys(&key).pop() {
        // Each new key would withdraw the one before it, without end.
        Some(_) if package.has_file(file) => (
            "this key is of the same package",
            "move the hub to a package of its own, or list its public key in `recipients`",
        ),
        Some(newest) if is_key => {
            return Ok(sops::recipients(&key)
                .into_iter()
                .map(str::to_owned)
                .chain([newest])
                .collect());
        }
        _ => (
            "this file is not a generated key",
            "name one such as `/fleet/bootstrap/mgmt/secrets/fleet-age.yaml`, and resolve any merge conflict in it",
        ),
    };
    Err(Diagnostic::new(Code::INVALID_FIELD, cause, remedy).at(FIELD))
}
