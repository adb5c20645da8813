//! The rules for what Flux builds, which only `check` and `apply` can ask for.

mod broken_build;
mod clear_secret;
mod expectations;
mod flux_api;
mod flux_operator;
mod helm_password;
mod multitenant;
mod namespace;
mod sealed;
mod two_owners;
mod unseen;
mod variables;
mod view;

pub use self::expectations::Expectations;
pub use self::view::BuiltSite;
use crate::diagnostic::Diagnostic;

/// Also returns a note for each thing that could not be checked.
pub fn check(site: &BuiltSite<'_>) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for folder in site.folders {
        let of_variables = variables::check(folder, site);
        found.extend(broken_build::check(folder, &of_variables));
        found.extend(of_variables);
        found.extend(clear_secret::check(folder, site));
        found.extend(helm_password::check(folder, site));
        found.extend(sealed::check(folder, site.expected));
        found.extend(unseen::notes(folder));
    }
    found.extend(namespace::check(site));
    found.extend(flux_api::check(site));
    found.extend(flux_operator::check(site));
    found.extend(two_owners::check(site));
    found.extend(multitenant::check(site));
    found
}
