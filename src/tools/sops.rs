//! sops, which alone can open a KMS entry, and keep it and a file's comments when its keys change.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, anyhow, ensure};

use super::editor::Editor;
use super::program::Program;
use crate::api::sops::VALUES_REGEX;
use crate::check::Reseal;
use crate::yaml::{self, Node};

/// The exit code of `sops edit` for a file that the user has not changed.
const UNCHANGED: i32 = 200;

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
        self.run(command, private_keys, "")
    }

    /// The object in clear. As for Flux, each value's tag is checked, and not the MAC, which a build breaks.
    pub fn decrypt(&self, sealed: &Node, private_keys: &[&[u8]]) -> Result<Node> {
        let command = self.0.command(&[
            "decrypt",
            "--ignore-mac",
            "--input-type",
            "yaml",
            "--output-type",
            "yaml",
            "/dev/stdin",
        ]);
        let printed = self.run(command, private_keys, &yaml::to_yaml(sealed))?;
        // The parser's error could quote a value.
        yaml::parse(&printed).map_err(|_| anyhow!("cannot read the output of sops"))
    }

    /// Seals `text` by the rules of the user's own `.sops.yaml` for `file`.
    pub fn encrypt_by_rules(&self, file: &Path, text: &str) -> Result<String> {
        let mut command =
            self.0.command(&["encrypt", "--encrypted-regex", VALUES_REGEX, "--filename-override"]);
        command.arg(file).arg("/dev/stdin").current_dir(file.parent().unwrap_or(file));
        self.0.pipe(command, text)
    }

    /// Lets the user edit the sealed file that `editor` has.
    pub fn edit(&self, editor: &Editor, private_keys: &[&[u8]]) -> Result<()> {
        let mut command = editor.shell("sops edit");
        add_keys(&mut command, private_keys)?;
        let status = command.status().context("cannot run sops")?;
        ensure!(
            status.success() || status.code() == Some(UNCHANGED),
            "sops failed, so nothing was changed"
        );
        Ok(())
    }

    fn run(&self, mut command: Command, private_keys: &[&[u8]], input: &str) -> Result<String> {
        add_keys(&mut command, private_keys)?;
        self.0.pipe(command, input)
    }
}

fn add_keys(command: &mut Command, private_keys: &[&[u8]]) -> Result<()> {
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
    Ok(())
}
