//! The KRM function: a ResourceList from stdin to stdout.

mod subfolder;
mod validator;

use std::borrow::Cow;
use std::io::{BufWriter, Read, Write};

use anyhow::{Context as _, Result};

use self::subfolder::Subfolder;
use super::context::Context;
use super::evaluate::{Evaluation, evaluate};
use crate::config::ConfigInput;
use crate::delivery::Summary;
use crate::diagnostic::{Code, Diagnostic, has_error};
use crate::krm::{Envelope, InputError};
use crate::package::{CONFIG_KIND, Changes, Invocation, Item, Package, PackageSource};
use crate::workspace::text;

const HOW_TO_RUN: &str = "run `bootstrap-cluster render DIR` on the config's folder, or \
    `kpt fn eval DIR --exec bootstrap-cluster --fn-config CONFIG`";
/// The most that Porch lets a function send back.
const PORCH_LIMIT: usize = 6 << 20;

/// Returns the messages for stderr. With an error among them, the items have not changed.
pub fn run(input: impl Read, output: impl Write, context: &Context) -> Result<Vec<Diagnostic>> {
    let text = match read(input) {
        Ok(text) => text,
        Err(error) => return refuse(error, output),
    };
    match parse(&text) {
        Ok((envelope, items)) => transform(&envelope, items, output, context),
        Err(error) => refuse(error, output),
    }
}

fn read(input: impl Read) -> Result<String, Diagnostic> {
    let bytes = text::read_up_to(input, text::MAX_BYTES)
        .map_err(|error| stdin_error(&format!("cannot be read: {error}"), "send a ResourceList"))?
        .ok_or_else(|| stdin_error(text::TOO_LARGE, "split the package"))?;
    text::decode(&bytes).map(String::from).map_err(|cause| stdin_error(cause, "save it as UTF-8"))
}

fn refuse(error: Diagnostic, output: impl Write) -> Result<Vec<Diagnostic>> {
    let errors = vec![error];
    write(&Envelope::default().write(Vec::new(), &errors), output)?;
    Ok(errors)
}

fn write(pieces: &[Cow<'_, str>], output: impl Write) -> Result<()> {
    let mut output = BufWriter::new(output);
    let written = pieces.iter().try_for_each(|piece| output.write_all(piece.as_bytes()));
    written.and_then(|()| output.flush()).context("cannot write the output")
}

fn transform(
    envelope: &Envelope,
    items: Vec<Item<'_>>,
    output: impl Write,
    context: &Context,
) -> Result<Vec<Diagnostic>> {
    let (subfolder, items) = Subfolder::split(items, envelope);
    let source = PackageSource {
        folder: subfolder.path.clone(),
        host: envelope.host,
        format: envelope.format(),
        is_filtered: envelope.is_filtered,
        invocation: Invocation::render(),
        ..PackageSource::default()
    };
    let package = Package::new(items, source);
    let validated = validator::config(envelope, &package);
    let is_validator = validated.is_some();
    let object = validated.unwrap_or_else(|| envelope.function_config.clone());
    let config = ConfigInput { object, source: None };
    let Evaluation { fleet, rendered, verdict } =
        evaluate(&package, vec![config], Some(&context.function_keyring()));
    let summary = fleet.map(|fleet| Summary::of(&fleet)).unwrap_or_default();
    let mut results = verdict.diagnostics;

    let mut changes =
        if has_error(&results) { None } else { rendered.map(|rendered| rendered.changes) };
    if is_validator && let Some(changes) = changes.take() {
        let errors = validator::check(&package, &changes, &results);
        results.extend(errors);
    }
    let changes = changes.unwrap_or_else(|| Changes::none(package.items.len()));
    let (input, changes) = subfolder.join(package.items, changes);

    let unchanged = Changes::none(input.len());
    let mut items = envelope.apply(&input, &changes);
    let size: usize = items.iter().map(|item| item.len()).sum();
    if let Some(error) = text::check_result_size(size as u64) {
        items = envelope.apply(&input, &unchanged);
        results = vec![error];
    }

    if !has_error(&results) {
        if size > PORCH_LIMIT {
            results.push(Diagnostic::note("The output is larger than the 6 MiB that Porch allows a function. For Porch, use one package for each cluster."));
        }
        if envelope.host.shows_results {
            results.extend(summary.as_results());
        } else {
            results.extend(summary.as_one_note(true));
        }
    }
    write(&envelope.write(items, &results), output)?;
    if envelope.host.shows_results {
        results.retain(|each| !each.is_note());
    }
    Ok(results)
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
