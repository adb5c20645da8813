//! Checks what Flux's substitution will make of the manifests in a folder.

use super::cluster::Cluster;
use super::folders::SyncedFolder;
use super::variables::{Variable, Variables};
use crate::api::flux::{NEVER_SUBSTITUTE, has_marker};
use crate::diagnostic::{Diagnostic, FieldPath, nearest};
use crate::krm::{Header, Identity};
use crate::package::Package;
use crate::yaml::{self, Node};

/// Below these keys, Kubernetes accepts only strings.
const TEXT_KEYS: [&str; 9] = [
    "data",
    "stringData",
    "labels",
    "annotations",
    "env",
    "args",
    "command",
    "matchLabels",
    "nodeSelector",
];
const QUOTE_IT: &str = "set the variable `quote` to a quotation mark that the value lacks, and write `${quote}${NAME}${quote}` in the manifest";

/// A `${...}` in a string.
struct Reference<'t> {
    whole: &'t str,
    name: &'t str,
    /// What follows the name, such as `:=default`.
    modifier: &'t str,
}

fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    text.match_indices("${").filter_map(|(at, _)| {
        let is_escaped = text[..at].bytes().rev().take_while(|b| *b == b'$').count() % 2 == 1;
        let whole = &text[at..=at + text[at..].find('}')?];
        let inner = whole[2..whole.len() - 1].trim_start_matches('#');
        let end =
            inner.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(inner.len());
        (!is_escaped && end > 0).then(|| Reference {
            whole,
            name: &inner[..end],
            modifier: &inner[end..],
        })
    })
}

impl Reference<'_> {
    fn has_default(&self) -> bool {
        [":=", ":-", "="].iter().any(|start| self.modifier.starts_with(start))
    }
}

/// What an unquoted value is to YAML.
fn read_unquoted(text: &str) -> Option<Node> {
    yaml::parse(&format!("key: {text}")).ok()?.remove("key")
}

/// A plain number, or a boolean without quotes. kustomize needs even numbers in quotes.
fn is_meant_as_typed(variable: &Variable) -> bool {
    let text = &variable.text;
    (variable.is_typed && text.parse::<bool>().is_ok())
        || text.parse::<f64>().is_ok_and(|number| number.to_string() == *text)
}

pub(super) fn check(
    folder: &SyncedFolder,
    cluster: &Cluster,
    package: &Package<'_>,
) -> Vec<Diagnostic> {
    let build = package.build(&folder.path);
    let items = build.items.iter().filter(|item| item.marks.is_sealed || item.text.contains("${"));
    let mut objects: Vec<(&str, Node)> = items.map(|item| (&*item.path, item.object())).collect();
    objects.extend(build.other_objects.iter().map(|(file, object)| (&**file, object.clone())));
    let patches = build.kustomizations.iter().flat_map(|(file, kustomization)| {
        let inline = kustomization["patches"].items().iter();
        inline.filter_map(|patch| Some((&**file, yaml::parse(patch["patch"].as_str()?).ok()?)))
    });
    objects.extend(patches);
    let patch_files =
        build.files.iter().flat_map(|file| package.in_file(file)).map(|(_, item)| item);
    objects.extend(
        patch_files
            .filter(|item| item.text.contains("${"))
            .map(|item| (&*item.path, item.object())),
    );

    let mut found = Vec::new();
    for (file, object) in objects.iter().filter(|(_, object)| is_substituted(object)) {
        let text = package.text_of(file).into_text();
        let mut check = Check { variables: &cluster.variables, text: &text, found: Vec::new() };
        check.visit(object, false);
        if object["sops"].is_map() && !object["stringData"].is_null() {
            let cause = format!(
                "Flux also substitutes in the decrypted `stringData` of {}, which changes any `${{` in it",
                Identity::of(object)
            );
            check.found.push(Diagnostic::warning(
                cause,
                format!("annotate it with `{}: {}`", NEVER_SUBSTITUTE.0, NEVER_SUBSTITUTE.1),
            ));
        }
        found.extend(check.found.into_iter().map(|each| each.in_file(file).about(&cluster.name)));
    }
    found
}

fn is_substituted(object: &Node) -> bool {
    !Header::of(object).is_local_config && !has_marker(object, NEVER_SUBSTITUTE)
}

/// For a patch of the config, which Flux applies before it substitutes.
pub fn check_patch(text: &str, variables: &Variables) -> Vec<Diagnostic> {
    let mut check = Check { variables, text, found: Vec::new() };
    yaml::documents(text)
        .unwrap_or_default()
        .iter()
        .for_each(|(_, patch)| check.visit(patch, false));
    check.found
}

/// For manifests that the run cannot see.
pub(super) fn check_values(variables: &Variables) -> impl Iterator<Item = Diagnostic> {
    let is_at_risk = |(_, variable): &(&String, &Variable)| {
        read_unquoted(&variable.text) != Some(variable.text.as_str().into())
            && !is_meant_as_typed(variable)
            && !["", "'", "\""].contains(&variable.text.as_str())
            && !variables.0.contains_key("quote")
    };
    variables.0.iter().filter(is_at_risk).map(|(name, _)| {
        let cause = "Flux reads this value as YAML, so it would not arrive as text in a manifest that this run cannot see";
        Diagnostic::warning(cause, QUOTE_IT.replace("NAME", name)).at(FieldPath::from("vars").key(name.clone()))
    })
}

struct Check<'a> {
    variables: &'a Variables,
    /// The manifest's file.
    text: &'a str,
    found: Vec<Diagnostic>,
}

impl Check<'_> {
    fn visit(&mut self, node: &Node, needs_text: bool) {
        if node.text().contains("${") {
            self.check_string(node.text(), needs_text);
        }
        node.items().iter().for_each(|item| self.visit(item, needs_text));
        for (key, value) in node.entries() {
            self.visit(&Node::Str(key.clone()), true);
            self.visit(value, needs_text || TEXT_KEYS.contains(&&**key));
        }
    }

    fn check_string(&mut self, template: &str, needs_text: bool) {
        let (mut filled, mut used) = (template.to_owned(), Vec::new());
        for reference in references(template) {
            match self.variables.0.get(reference.name) {
                Some(variable) if reference.modifier.is_empty() || reference.has_default() => {
                    filled = filled.replace(reference.whole, &variable.text);
                    used.push((reference.name, variable));
                }
                None if !reference.has_default() => return self.report_missing(reference.name),
                _ => {}
            }
        }
        // kustomize drops the quotes of any string that needs none, before Flux substitutes.
        let result = match read_unquoted(template) == Some(template.into()) {
            _ if template.contains('\n') => return,
            true => read_unquoted(&filled),
            false => read_unquoted(&format!(
                "'{}'",
                filled.replacen('\'', "''", template.matches('\'').count())
            )),
        };
        let Some((name, variable)) =
            used.iter().find(|(_, variable)| !["'", "\""].contains(&&*variable.text))
        else {
            return;
        };
        let is_quoted = ['"', '\'']
            .iter()
            .any(|quote| self.text.contains(&format!("{quote}{template}{quote}")));
        let (report, effect): (fn(String, String) -> Diagnostic, _) = match result {
            Some(Node::Str(text))
                if text == filled || used.len() > 1 && filled.starts_with(['\'', '"']) =>
            {
                return;
            }
            Some(Node::Plain(_)) if is_meant_as_typed(variable) && !needs_text && !is_quoted => {
                return;
            }
            None | Some(Node::Map(_) | Node::List(_)) => {
                (Diagnostic::error, "change the manifest's structure")
            }
            Some(_) => (Diagnostic::warning, "not arrive as the same text"),
        };
        let cause = format!(
            "Flux reads the value of `${{{name}}}` as YAML, even inside quotes, so it would {effect}"
        );
        self.found.push(report(cause, QUOTE_IT.replace("NAME", name)));
    }

    fn report_missing(&mut self, name: &str) {
        let remedy = match nearest(name, self.variables.0.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean `${{{meant}}}`?"),
            None => format!(
                "set it under `vars`, write `${{{name}:=default}}`, or write `$${{{name}}}` to keep the text"
            ),
        };
        self.found.push(Diagnostic::error(
            format!("`${{{name}}}` has no variable and no default"),
            remedy,
        ));
    }
}
