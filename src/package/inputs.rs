//! Finds the Secrets and ConfigMaps that a config names.

use super::index::{Found, Package};
use super::marks::Item;
use crate::diagnostic::{Code, Diagnostic, abbreviate, nearest};
use crate::krm::ObjectExt;
use crate::yaml::Node;

impl Package<'_> {
    /// The user's Secret or ConfigMap with this name. The package's own wins over a subpackage's.
    pub fn find_input<'p>(&'p self, kind: &str, name: &str) -> Result<Found<'p>, Diagnostic> {
        match self.inputs_named(kind, name)[..] {
            [one] => Ok(one),
            [(_, first), (_, second), ..] => Err(Diagnostic::new(
                Code::DUPLICATE_NAME,
                format!(
                    "both {} and {} have a {kind} with this name",
                    first.location(),
                    second.location()
                ),
                "rename one of them",
            )),
            // The name is not repeated, since the user may have typed the secret itself.
            [] => {
                if let Some(error) = self.unusable_input(kind, name) {
                    return Err(error);
                }
                let names: Vec<&str> = self
                    .found(self.categories.possible_inputs.get(kind))
                    .map(|(_, item)| &*item.identity.name)
                    .collect();
                // kustomize may have added a prefix or a suffix.
                let renamed = || {
                    names
                        .iter()
                        .copied()
                        .find(|other| other.starts_with(name) || other.ends_with(name))
                };
                let remedy = match nearest(
                    name,
                    names.iter().copied().filter(|other| !is_sibling(name, other)),
                )
                .or_else(renamed)
                {
                    Some(meant) => &format!("did you mean `{meant}`?"),
                    None if self.host.has_files && kind == "Secret" => {
                        "create it with `bootstrap-cluster secret set NAME KEY`, or add it to the package, outside any file that .krmignore lists"
                    }
                    None if self.host.has_files => {
                        "add it to the package, outside any file that .krmignore lists"
                    }
                    None if kind == "Secret" => {
                        "add it to `spec.sealed` with `bootstrap-cluster seal CONFIG SECRET_FILE`, since a generator sees no other items"
                    }
                    None => "run as a transformer, since a generator sees no other items",
                };
                Err(Diagnostic::new(
                    Code::MISSING_INPUT,
                    format!("the package has no {kind} with this name"),
                    remedy,
                ))
            }
        }
    }

    /// Each item that a config could mean with this name.
    pub fn inputs_named<'p>(&'p self, kind: &str, name: &str) -> Vec<Found<'p>> {
        let is_candidate = |item: &Item<'_>| !item.is_generated() && item.identity.is("", kind);
        let mut found: Vec<Found<'p>> =
            self.foreign_named(name).filter(|(_, item)| is_candidate(item)).collect();
        if found.iter().any(|(_, item)| self.is_own(item)) {
            found.retain(|(_, item)| self.is_own(item));
        }
        found
    }

    /// Explains why a file that may have the input is of no use.
    fn unusable_input(&self, kind: &str, name: &str) -> Option<Diagnostic> {
        let is_wanted = |object: &Node| object.kind() == kind && object.name() == name;
        let opaque = || self.found(Some(&self.categories.opaque_items)).map(|(_, item)| item);
        if let Some(list) =
            opaque().find(|item| item.is_list() && item.objects().iter().any(is_wanted))
        {
            let cause =
                format!("the {kind} with this name is inside a List, in {}", list.location());
            return Some(Diagnostic::new(
                Code::MISSING_INPUT,
                cause,
                "give it a file of its own, without the List around it",
            ));
        }
        let encrypted = opaque().filter(|item| item.is_wholly_encrypted() && kind == "Secret");
        let files: Vec<&str> = encrypted.map(|item| item.path.as_str()).collect();
        (!files.is_empty()).then(|| {
            Diagnostic::new(Code::MISSING_INPUT,
                format!("the package has no readable Secret with this name, and in {} even the kind and name are encrypted", abbreviate(&files, 5).join(", ")),
                "if it is there, decrypt it with `sops decrypt -i` and render before you commit, which seals only its values",
            )
        })
    }
}

/// `edge-02-kubeconfig` is no misspelling of `edge-01-kubeconfig`.
fn is_sibling(name: &str, other: &str) -> bool {
    let letters = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
    letters(name) == letters(other)
}
