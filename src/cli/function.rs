//! The program without a command, as a host runs it.

use anyhow::Result;

use super::console::{Console, Exit};
use crate::ops::function;

const TERMINAL_HINT: &str = "\
bootstrap-cluster expects a ResourceList on stdin, as kpt and kustomize send it.
To render a folder, run `bootstrap-cluster render DIR`. For more, see `bootstrap-cluster --help`.";

pub fn run(console: &mut Console<'_>) -> Result<Exit> {
    if console.is_interactive() {
        console.eprint([TERMINAL_HINT]);
        return Ok(Exit::Usage);
    }
    let context = console.context();
    let messages = function::run(&mut console.stdin, &mut console.stdout, &context)?;
    let code = console.report(&messages);
    console.eprint(messages.iter().filter(|message| message.is_note()));
    Ok(code)
}
