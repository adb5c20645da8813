//! `completions SHELL`.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

pub fn script(shell: Shell, mut command: Command) -> Result<String> {
    let (mut script, name) = (Vec::new(), command.get_name().to_owned());
    clap_complete::generate(shell, &mut command, &name, &mut script);
    // For bash, clap spells a hyphen in the program's name in two ways, and so completes no flag.
    Ok(String::from_utf8(script)?
        .replace(&name.replace('-', "__subcmd__"), &name.replace('-', "__")))
}
