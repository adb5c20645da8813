//! The KRM function: a ResourceList from stdin to stdout.

use std::io::Read;
use std::time::SystemTime;

use anyhow::Result;

use super::console::{Console, Exit};
use super::text;
use crate::config::ConfigInput;
use crate::diagnostic::{Code, Diagnostic, has_error};
use crate::krm::{Envelope, InputError};
use crate::package::{CONFIG_KIND, Changes, Invocation, Item, Package};
use crate::pipeline::{self, Environment};

const TERMINAL_HINT: &str = "\
bootstrap-cluster expects a ResourceList on stdin, as kpt and kustomize send it.
To render a folder, run `bootstrap-cluster render DIR`. For more, see `bootstrap-cluster --help`.";
const HOW_TO_RUN: &str = "run `bootstrap-cluster render DIR` on the config's folder, or \
    `kpt fn eval DIR --exec bootstrap-cluster --fn-config CONFIG`";
/// The most that Porch lets a function send back.
const PORCH_LIMIT: usize = 6 << 20;
/// Most inputs fit into the first. Beyond that, pages that are never written cost no memory, while
/// growing the buffer would copy it.
const STDIN_CAPACITIES: [u64; 2] = [64 << 10, 32 << 20];

pub fn run(console: &mut Console<'_>) -> Result<Exit> {
    if console.is_interactive() {
        console.eprint([TERMINAL_HINT]);
        return Ok(Exit::Usage);
    }
    let bytes = read_stdin(console);
    let input = bytes.as_deref().map_err(Diagnostic::clone).and_then(|bytes| {
        text::decode(bytes).map_err(|cause| stdin_error(cause, "save it as UTF-8"))
    });
    match input.as_deref().map_err(Diagnostic::clone).and_then(parse) {
        Ok((envelope, items)) => transform(&envelope, items, console),
        Err(error) => {
            let errors = [error];
            let code = console.report(&errors);
            console.print(Envelope::default().write(Vec::new(), &errors))?;
            Ok(code)
        }
    }
}

fn transform(envelope: &Envelope, items: Vec<Item<'_>>, console: &mut Console<'_>) -> Result<Exit> {
    let mut package = Package::new(items, envelope.host, envelope.format());
    package.is_filtered = envelope.is_filtered;
    package.invocation = Invocation::render();
    let config = ConfigInput { object: envelope.function_config.clone(), source: None };
    let environment =
        Environment { keyring: &console.keyring(), now: SystemTime::now(), progress: &|_| {} };
    let mut diagnostics = Vec::new();
    let rendered = pipeline::render(&package, vec![config], &environment, &mut diagnostics);

    let unchanged;
    let mut output = envelope.apply(&package.items, &rendered.changes);
    let size: usize = output.iter().map(|item| item.len()).sum();
    if let Some(error) = text::check_result_size(size as u64) {
        unchanged = Changes::none(package.items.len());
        (output, diagnostics) = (envelope.apply(&package.items, &unchanged), vec![error]);
    } else if size > PORCH_LIMIT && !has_error(&diagnostics) {
        diagnostics.push(Diagnostic::note(
"The output is larger than the 6 MiB that Porch allows a function. For Porch, use one package for each cluster."));
    }
    let code = console.report(&diagnostics);
    match (code, package.host.shows_results) {
        (Exit::Success, true) => diagnostics.extend(rendered.summary.as_results()),
        (Exit::Success, false) => {
            // kustomize never shows `results`.
            diagnostics.extend(rendered.summary.as_one_note(true));
            console.eprint(diagnostics.iter().filter(|note| note.is_note()));
        }
        _ => {}
    }
    console.print(envelope.write(output, &diagnostics))?;
    console.discard().leak((rendered, package));
    Ok(code)
}

fn read_stdin(console: &mut Console<'_>) -> Result<Vec<u8>, Diagnostic> {
    let ([small, large], mut start) = (STDIN_CAPACITIES, Vec::new());
    let read = console.stdin.take(small).read_to_end(&mut start);
    let expected = if start.len() as u64 == small { large } else { start.len() as u64 };
    read.and_then(|_| {
        text::read_up_to(start.as_slice().chain(&mut console.stdin), text::MAX_BYTES, expected)
    })
    .map_err(|error| stdin_error(&format!("cannot be read: {error}"), "send a ResourceList"))?
    .ok_or_else(|| stdin_error(text::TOO_LARGE, "split the package"))
}

fn parse(text: &str) -> Result<(Envelope, Vec<Item<'_>>), Diagnostic> {
    Envelope::read(text).map_err(|error| match error {
        InputError::Empty => stdin_error("is empty", HOW_TO_RUN),
        InputError::OtherKind(kind) if [CONFIG_KIND, "ConfigMap"].contains(&kind.as_str()) => {
            stdin_error("is a config, not a ResourceList", HOW_TO_RUN)
        }
        InputError::OtherKind(_) => stdin_error("is not a ResourceList", HOW_TO_RUN),
        InputError::Invalid(error) => error,
    })
}

fn stdin_error(cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::new(Code::INVALID_INPUT, format!("stdin {cause}"), remedy)
}
