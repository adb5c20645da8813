//! Turns what Flux prints for a failed build into one line, with the file that it is about.

use std::path::Path;

use super::prepare::Prepared;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::path;
use crate::plan::applied::Manifest;
use crate::workspace::text;

const MAX_LENGTH: usize = 400;
/// What comes before the path of a kustomization that another one includes.
const INNER_FOLDER: [&str; 3] = [
    "recursed accumulation of path '",
    "recursed accumulation of component '",
    "make target for path '",
];
const RESOURCE: &str = "accumulating resources from '";
/// What every reason starts or ends with.
const NOISE: [&str; 7] = [
    "kustomize build failed: ",
    "failed to generate kustomization.yaml: ",
    "accumulating resources: ",
    "accumulation err='",
    "envsubst error: ",
    "variable substitution failed: ",
    " <nil>",
];

pub fn of_folder(reason: &str, prepared: &Prepared) -> Diagnostic {
    let is_named = |file: &&String| reason.contains(path::file_name(file));
    if let Some(file) = prepared.left_out.iter().find(is_named) {
        let cause = "Flux cannot build the folder that reads this file, since its source lacks it";
        let remedy = "check .gitignore, .sourceignore and `fleet.ignore`; a source also has no links, images or archives";
        return Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(file);
    }

    // kustomize names each kustomization on the way, and then the resource that fails.
    let rests = INNER_FOLDER.iter().filter_map(|words| Some(reason.rsplit_once(words)?.1));
    let innermost = rests.min_by_key(|rest| rest.len()).and_then(|rest| rest.split_once("': "));
    let (folder, reason) = innermost.unwrap_or((&prepared.folder, reason));
    let resource = reason.split_once(RESOURCE).and_then(|(_, rest)| rest.split_once('\''));
    let names = resource.map(|(name, _)| name).into_iter().chain(path::KUSTOMIZATION_NAMES);
    let mut files = names.map(|name| path::join(folder, name));
    let file = files.find(|file| prepared.inputs.files.contains_key(file));

    let reason = reason.split("': must build at directory").next().unwrap_or(reason);
    let file = file.as_deref().unwrap_or(folder);
    let error = if may_quote_secret(reason, resource.is_some(), &prepared.root.join(file)) {
        let cause = "Flux cannot build this, and its reason may quote a secret";
        Diagnostic::new(
            Code::BROKEN_FOLDER,
            cause,
            "run `kustomize build` on the folder to read it",
        )
    } else {
        let cause = format!("Flux cannot build this: {}", one_line(reason));
        Diagnostic::new(Code::BROKEN_FOLDER, cause, "fix it, and check again")
    };
    error.in_file(file)
}

/// kustomize quotes a generator's values, and what it cannot parse.
fn may_quote_secret(reason: &str, is_about_resource: bool, file: &Path) -> bool {
    let quotes_text = is_about_resource || reason.contains("yaml:") || reason.contains("YAML");
    let has_secret = || {
        let text = text::read_file(file).unwrap_or_default();
        text.contains("Secret") || text.contains("secretGenerator")
    };
    reason.contains("KV pairs") || (quotes_text && has_secret())
}

pub fn of_substitution(reason: &str, template: &Manifest) -> Diagnostic {
    let identity = &template.identity;
    // A YAML error may quote a value.
    let reason = if identity.is("", "Secret") && !is_independent_of_values(reason) {
        "the result is not valid YAML".to_owned()
    } else {
        one_line(reason)
    };
    let cause = format!("Flux cannot substitute the variables in {identity}: {reason}");
    let remedy = "set each variable, and write `$${...}` for text that is none";
    Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(&template.file)
}

/// Whether the object would fail as well with other values for the same variables.
pub fn is_independent_of_values(reason: &str) -> bool {
    reason.contains("variable substitution failed: ")
}

fn one_line(reason: &str) -> String {
    let mut reason = reason.to_owned();
    // A plugin's config has its patch or its literals, which may be secret.
    if let (Some(start), Some(end)) = (reason.find(" with config: `"), reason.rfind("\n`: ")) {
        reason.replace_range(start..(end + 2).max(start), "");
    }
    for noise in NOISE {
        reason = reason.replace(noise, "");
    }
    let line = Vec::from_iter(reason.split_whitespace()).join(" ");
    if line.chars().count() <= MAX_LENGTH {
        return line;
    }
    line.chars().take(MAX_LENGTH).chain("...".chars()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_config_of_a_plugin_is_left_out() {
        let reason = "kustomize build failed: trouble configuring builtin SecretGenerator with \
            config: `\nliterals:\n- a=hunter2\n`: no such file <nil> <nil>";
        assert_eq!(one_line(reason), "trouble configuring builtin SecretGenerator: no such file");
    }
}
