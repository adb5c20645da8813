//! sops, which alone can keep a file's KMS entries and comments when its keys change.

use std::env;
use std::path::Path;

use anyhow::Result;

use super::program::Program;
use crate::check::Reseal;

pub struct Sops(Program);

impl Sops {
    pub fn new() -> Result<Sops> {
        // From 3.9 it has `rotate`, and keeps `mac_only_encrypted`.
        Program::find("sops", &["--version", "--disable-version-check"], [3, 9]).map(Sops)
    }

    /// The text of `file` with other recipients and a new data key. The file is not changed.
    /// `private_keys` are for sops to use besides those that it finds itself.
    pub fn rotate(&self, file: &Path, reseal: &Reseal, private_keys: &[&[u8]]) -> Result<String> {
        let Reseal { format, present, wanted, .. } = reseal;
        let mut command =
            self.0.command(&["rotate", "--input-type", format, "--output-type", format]);
        for (flag, these, without) in
            [("--add-age", wanted, present), ("--rm-age", present, wanted)]
        {
            let keys = Vec::from_iter(these.iter().filter(|key| !without.contains(key)).cloned());
            // sops takes only the last of a repeated flag.
            if !keys.is_empty() {
                command.args([flag, &keys.join(",")]);
            }
        }
        command.arg(file);
        // The nearest `.sops.yaml` may say how to indent.
        if let Some(folder) = file.parent() {
            command.current_dir(folder);
        }
        // A relative path was meant from the folder that the user is in.
        if let Some(key_file) = env::var_os("SOPS_AGE_KEY_FILE").filter(|file| !file.is_empty()) {
            command.env("SOPS_AGE_KEY_FILE", std::path::absolute(key_file)?);
        }
        let mut keys = env::var("SOPS_AGE_KEY").unwrap_or_default();
        for key in private_keys {
            keys += "\n";
            keys += &String::from_utf8_lossy(key);
        }
        if !private_keys.is_empty() {
            command.env("SOPS_AGE_KEY", keys);
        }
        self.0.pipe(command, "")
    }
}
