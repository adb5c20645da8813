//! Expands `{cluster}`, `{package}` and `{vars.NAME}`. The decoder does so once, before it checks a
//! value.

use std::borrow::Cow;

use crate::diagnostic::{Diagnostic, Problem, nearest};
use crate::plan::Variables;

/// The cluster that fields are decoded for.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub cluster: &'a str,
    /// `None` if there is no real cluster. Values with variables are then left unchecked.
    pub variables: Option<&'a Variables>,
}

#[derive(Clone, Copy)]
pub struct Placeholders<'a> {
    pub scope: Scope<'a>,
    pub package: Option<&'a str>,
}

impl Placeholders<'_> {
    /// Other text in braces is kept. Borrowed text means that nothing was expanded.
    pub fn expand<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Diagnostic> {
        let text = self.expand_names(text)?;
        match self.scope.variables {
            Some(variables) if Variables::are_in(&text) => {
                Ok(variables.fill(&text)?.into_owned().into())
            }
            _ => Ok(text),
        }
    }

    pub fn expand_names<'t>(&self, text: &'t str) -> Result<Cow<'t, str>, Problem> {
        // `${cluster}` is Flux's syntax, which the rules have a message for.
        if !text.contains('{') || text.contains("${") {
            return Ok(text.into());
        }
        let mut text = Cow::from(text);
        if text.contains("{cluster}") {
            text = text.replace("{cluster}", self.scope.cluster).into();
        }
        if text.contains("{package}") {
            let package = self.package.ok_or(Problem {
                cause: "no Kptfile or package context has a usable name for `{package}`",
                remedy: "write the name out, or outside kustomize run `kpt pkg init`",
            })?;
            text = text.replace("{package}", package).into();
        }
        Ok(text)
    }
}

const UNKNOWN: Problem = Problem {
    cause: "unknown placeholder",
    remedy: "use `{cluster}`, `{package}` or `{vars.NAME}`",
};

/// For a value in which braces can only be a placeholder.
pub fn reject_unknown(expanded: &str) -> Result<(), Problem> {
    if expanded.contains(['{', '}']) && !expanded.contains("${") { Err(UNKNOWN) } else { Ok(()) }
}

/// For a value in which braces may also be meant literally.
pub fn reject_misspelt(expanded: &str) -> Result<(), Problem> {
    let mut names = expanded.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let is_misspelt = |name: &str| match name.split_once('.') {
        Some((prefix, _)) => nearest(prefix.trim(), ["vars"]).is_some(),
        None => nearest(name.trim(), ["cluster", "package"]).is_some(),
    };
    if names.any(is_misspelt) { Err(UNKNOWN) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGE: Placeholders<'static> =
        Placeholders { scope: Scope { cluster: "edge", variables: None }, package: None };

    #[test]
    fn only_known_placeholders_are_expanded() {
        assert_eq!(EDGE.expand("{cluster}/{cluster}-{x}").unwrap(), "edge/edge-{x}");
        assert_eq!(EDGE.expand("${cluster}").unwrap(), "${cluster}");
    }

    #[test]
    fn a_ref_may_have_braces_but_not_a_misspelt_placeholder() {
        assert!(reject_misspelt("{a}").is_ok());
        assert!(reject_misspelt("env/{clustr}").is_err() && reject_misspelt("${cluster}").is_err());
    }

    #[test]
    fn the_package_placeholder_needs_a_package_name() {
        assert!(EDGE.expand("{package}").is_err());
        assert_eq!(Placeholders { package: Some("p"), ..EDGE }.expand("{package}").unwrap(), "p");
    }
}
