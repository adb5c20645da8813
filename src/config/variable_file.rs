//! Reads variables from a file: a flat map, a ConfigMap, or what `terraform output -json` prints.

use super::rules;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::package::Package;
use crate::plan::{CLUSTER_VARIABLE, is_variable_name};
use crate::yaml::{self, Node};

pub fn read(file: &str, package: &Package<'_>) -> Result<Node, Diagnostic> {
    let invalid = |cause: String, remedy: &str| {
        Diagnostic::new(Code::INVALID_INPUT, cause, remedy).in_file(file)
    };
    let map = match yaml::parse(&package.read_file(file)?) {
        Ok(map @ Node::Map(_)) => map,
        Ok(_) => {
            return Err(invalid(
                "this file must have a map of variables".to_owned(),
                "write `name: value` pairs, or the output of `terraform output -json`",
            ));
        }
        Err(error) => {
            return Err(Diagnostic::new(
                Code::INVALID_YAML,
                format!("invalid JSON or YAML: {error}"),
                "fix it",
            )
            .in_file(file));
        }
    };
    if map.is_sealed() {
        return Err(invalid(
            "this file is encrypted, and variables are written to Git in clear".to_owned(),
            "use `flux.substituteFrom`",
        ));
    }
    if map.kind() == "ConfigMap" {
        return Ok(map);
    }
    let is_output =
        |output: &Node| output.get("value").is_some() && output.get("sensitive").is_some();
    if map.entries().iter().all(|(_, output)| is_output(output)) {
        return terraform_outputs(&map, file, package);
    }
    match map.entries().iter().find(|(_, value)| matches!(value, Node::List(_) | Node::Map(_))) {
        Some((name, _)) => Err(invalid(
            format!("`{name}` is a list or a map, and a variable has one value"),
            "flatten or remove it",
        )),
        None => Ok(map),
    }
}

/// Other programs read the outputs too, so one that cannot be a variable is no mistake.
fn terraform_outputs(
    outputs: &Node,
    file: &str,
    package: &Package<'_>,
) -> Result<Node, Diagnostic> {
    let mut variables = Vec::new();
    for (name, output) in outputs.entries() {
        let value = &output["value"];
        if output["sensitive"].is_true() {
            if !value.is_null() && !package.disk.is_git_ignored(file) {
                let cause = format!(
                    "Terraform has printed the sensitive output `{name}` in clear, and Git would commit it"
                );
                let remedy = "write the file with `terraform output -json | jq 'map_values(select(.sensitive | not))'`, or list it in .gitignore";
                return Err(Diagnostic::new(Code::CLEAR_SECRET, cause, remedy).in_file(file));
            }
        } else if value.as_str().is_some_and(is_one_line)
            && is_variable_name(name)
            && name != CLUSTER_VARIABLE
        {
            variables.push((name, value.clone()));
        }
    }
    Ok(Node::pairs(variables))
}

fn is_one_line(text: &str) -> bool {
    text.is_empty() || rules::line(text).is_ok()
}
