//! The KRM function: a ResourceList from stdin to stdout.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;

use super::{process, text};
use crate::config::Document;
use crate::krm::{Changes, Finding, Host, ResourceList, Severity};
use crate::pipeline::{self, Environment};
use crate::seal::Keyring;

const EXIT_USAGE: u8 = 2;
const TERMINAL_HINT: &str = "\
bootstrap-cluster expects a ResourceList on stdin, as kpt and kustomize send it.
To render a folder, run `bootstrap-cluster render DIR`. For more, see `bootstrap-cluster --help`.";

pub fn run() -> Result<ExitCode> {
    if io::stdin().is_terminal() {
        process::complain([TERMINAL_HINT]);
        return Ok(ExitCode::from(EXIT_USAGE));
    }
    let input = read_stdin();
    let mut findings = Vec::new();
    let list = input.as_deref().map_err(Finding::clone).and_then(ResourceList::read);
    let (list, changes) = match list {
        Ok(list) => {
            let changes = transform(&list, &mut findings);
            (list, changes)
        }
        Err(finding) => {
            findings.push(finding);
            (ResourceList::empty(), Changes::none(0))
        }
    };
    let output = list.write(&changes, &mut findings);
    let code = process::report(&findings);
    if list.package.host == Host::Kustomize {
        // kustomize never shows `results`.
        process::complain(findings.iter().filter(|finding| finding.severity == Severity::Info));
    }
    process::print(output)?;
    // The process ends here, and the system frees a large fleet faster than its destructors do.
    std::mem::forget((changes, list));
    Ok(code)
}

fn read_stdin() -> Result<String, Finding> {
    let refuse = |cause: &str, remedy: &str| Finding::error("", format!("stdin {cause}"), remedy);
    let bytes = text::read_up_to(io::stdin().lock(), text::MOST_BYTES, 16 << 10)
        .map_err(|error| refuse(&format!("cannot be read: {error}"), "send a ResourceList"))?
        .ok_or_else(|| refuse(text::TOO_LARGE, "split the package"))?;
    text::decode(bytes).map_err(|cause| refuse(cause, "save it as UTF-8"))
}

fn transform(list: &ResourceList<'_>, findings: &mut Vec<Finding>) -> Changes {
    let configs = Vec::from_iter(Document::open(&list.function_config, "", findings));
    let keyring = Keyring::new(process::age_keys);
    let environment = Environment { keyring: &keyring, now: SystemTime::now(), progress: &|_| {} };
    pipeline::run(&list.package, configs, &environment, findings)
}
