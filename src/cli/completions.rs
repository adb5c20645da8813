//! `completions SHELL`.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

pub fn script(shell: Shell, mut command: Command) -> Result<String> {
    let name = command.get_name().to_owned();
    let mut script = Vec::new();
    if shell != Shell::Bash {
        clap_complete::generate(shell, &mut command, &name, &mut script);
        return Ok(String::from_utf8(script)?);
    }
    // clap's script for bash completes no flag of a program with a hyphen in its name.
    let alias = name.replace('-', "_");
    clap_complete::generate(shell, &mut command, &alias, &mut script);
    Ok(format!(
        "{}complete -F _{alias} -o bashdefault -o default {name}\n",
        String::from_utf8(script)?
    ))
}
