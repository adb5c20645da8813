//! The lines of `allow`, each of which overrules an error for one subject.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::diagnostic::{Code, Diagnostic};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Allowance {
    code: &'static str,
    subject: String,
}

impl Allowance {
    /// People write a folder as `./apps/` or `/apps` too.
    pub fn new(code: &'static str, subject: &str) -> Allowance {
        let subject = subject.trim_start_matches("./").trim_matches('/').to_owned();
        Allowance { code, subject }
    }

    fn for_diagnostic(diagnostic: &Diagnostic) -> Option<Allowance> {
        Some(Allowance::new(diagnostic.code?.name, diagnostic.allowance.as_ref()?))
    }
}

/// What the configs of a run allow.
#[derive(Default)]
pub struct Allowances {
    by_cluster: HashMap<String, Vec<Allowance>>,
    /// An error about the whole package is overruled by any of them.
    all: IndexSet<Allowance>,
}

impl Allowances {
    /// `of_specs` count only if there is no cluster, as in a blueprint.
    pub fn new(
        clusters: impl Iterator<Item = (String, Vec<Allowance>)>,
        of_specs: Vec<Allowance>,
    ) -> Allowances {
        let mut allowances = Allowances::default();
        for (cluster, own) in clusters {
            allowances.all.extend(own.iter().cloned());
            allowances.by_cluster.insert(cluster, own);
        }
        if allowances.by_cluster.is_empty() {
            allowances.all.extend(of_specs);
        }
        allowances
    }

    /// The line that overrules the diagnostic, if there is one.
    pub fn overruling(&self, diagnostic: &Diagnostic) -> Option<Allowance> {
        let needed = Allowance::for_diagnostic(diagnostic)?;
        let is_allowed = match &diagnostic.cluster {
            Some(name) => self.by_cluster.get(name).is_some_and(|own| own.contains(&needed)),
            None => self.all.contains(&needed),
        };
        is_allowed.then_some(needed)
    }

    /// The subjects that are listed for `code`. Without a cluster, those of all clusters.
    pub fn subjects(&self, code: Code, cluster: Option<&str>) -> Vec<String> {
        let lines: Vec<&Allowance> = match cluster {
            Some(name) => self.by_cluster.get(name).into_iter().flatten().collect(),
            None => self.all.iter().collect(),
        };
        let of_code = lines.into_iter().filter(|line| line.code == code.name);
        of_code.map(|line| line.subject.clone()).collect()
    }

    /// A note for each line that is not among the `used` ones.
    pub fn unused(&self, used: &HashSet<Allowance>) -> Vec<Diagnostic> {
        let unused = self.all.iter().filter(|allowance| !used.contains(allowance));
        let note = |Allowance { code, subject }: &Allowance| {
            Diagnostic::note(format!(
                "`allow.{code}` no longer needs `{subject}`. Remove it, or it could overrule a later mistake."
            ))
            .unless_allowed(subject)
        };
        unused.map(note).collect()
    }
}
