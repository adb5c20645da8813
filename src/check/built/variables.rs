//! No value changes its text or its type by accident when Flux substitutes.

use super::view::BuiltSite;
use crate::api::flux::{KustomizationSpec, NEVER_SUBSTITUTE};
use crate::api::meta::Spec;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::ObjectExt;
use crate::plan::Variables;
use crate::plan::applied::{AppliedFolder, Manifest};
use crate::plan::substitution::{check_object, texts_with_dollar};
use crate::yaml::{self, Node};

/// Substitution would turn `$$` into `$`.
const LOST_DOLLAR: Code = Code::warning("lost-dollar");

pub fn check(folder: &AppliedFolder, site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let mut found =
        Vec::from_iter(folder.manifests().flat_map(|each| variables_that_are_not_text(each)));
    let Some(values) = &folder.variables else { return found };
    let variables = Variables::of_kustomization(values, site.expected.variables.as_deref());
    for template in folder.templates.iter().filter(|each| !each.is_generated()) {
        let file = &template.file;
        if template.references.is_some() {
            found.extend(lost_dollar(template));
        } else if !template.object.is_sealed() {
            continue;
        }
        let of_values = check_object(&template.object, &(site.text_of)(file), &variables);
        for each in of_values {
            let file = file_with_variable(&each, template, folder, site).unwrap_or(file);
            found.push(each.in_file(file));
        }
    }
    found
}

/// A patch or a generator's input may have brought the variable that `found` names.
fn file_with_variable<'f>(
    found: &Diagnostic,
    template: &'f Manifest,
    folder: &'f AppliedFolder,
    site: &BuiltSite<'_>,
) -> Option<&'f String> {
    let mut starts = template.references.iter().flatten().map(|each| format!("${{{}", each.name));
    let start = starts.find(|start| found.cause.contains(&format!("{start}}}")))?;
    let mut files = [&template.file].into_iter().chain(folder.inputs.files.keys());
    files.find(|file| (site.text_of)(file).contains(&start))
}

/// Flux turns every `$$` into `$`. Before `{`, or written twice, that is what the user wants.
fn lost_dollar(template: &Manifest) -> Option<Diagnostic> {
    let has_pair = |text: &&str| {
        text.match_indices("$$")
            .any(|(at, _)| !text[..at].ends_with('$') && !text[at + 2..].starts_with(['$', '{']))
    };
    texts_with_dollar(&template.object).into_iter().find(has_pair)?;
    let cause = format!("Flux turns `$$` into `$` in {}", template.identity);
    let remedy = format!(
        "write `$$$$` to keep both, or `$` if one is meant, or annotate it with `{}: {}`",
        NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1
    );
    Some(Diagnostic::new(LOST_DOLLAR, cause, remedy).in_file(&template.file))
}

/// The API server takes only strings under `postBuild.substitute`.
fn variables_that_are_not_text(manifest: &Manifest) -> Vec<Diagnostic> {
    if !KustomizationSpec::describes(&manifest.identity) {
        return Vec::new();
    }
    let is_text = |value: &Node| match value {
        Node::Plain(text) => yaml::boolean(text).is_none() && !yaml::is_number(text),
        Node::Str(_) | Node::Null => true,
        Node::List(_) | Node::Map(_) => false,
    };
    let mut errors = Vec::new();
    for (name, value) in manifest.object["spec"]["postBuild"]["substitute"].entries() {
        if !is_text(value) {
            let cause = format!(
                "in {}, `postBuild.substitute.{name}` is not a string, so the API server refuses it",
                manifest.identity
            );
            errors.push(
                Diagnostic::new(Code::CHANGED_VALUE, cause, "put the value in quotes")
                    .in_file(&manifest.file),
            );
        }
    }
    errors
}
