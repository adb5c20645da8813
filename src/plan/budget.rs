//! One limit on all that a run copies. Clusters, variables, aliases and patches each multiply what
//! the user wrote, so a small input could otherwise use any amount of memory.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::diagnostic::{Code, Diagnostic};
use crate::yaml::Node;

const LIMIT: usize = 512 << 20;
/// Roughly what a diagnostic takes, besides its texts.
const MESSAGE_BYTES: usize = 512;

/// What a copy is of.
#[derive(Clone, Copy)]
pub enum Expense {
    Config,
    Placeholders,
    ValuesFrom,
    Objects,
    Patches,
    Messages,
}

impl Expense {
    const ALL: [Expense; 6] = [
        Expense::Config,
        Expense::Placeholders,
        Expense::ValuesFrom,
        Expense::Objects,
        Expense::Patches,
        Expense::Messages,
    ];

    fn refusal(self) -> Diagnostic {
        let split = "split the clusters over several packages";
        let (what, remedy) = match self {
            Expense::Config => ("the config, once for each cluster", split),
            Expense::Placeholders => (
                "what variables and aliases expand to",
                "use shorter values, or fewer uses of them",
            ),
            Expense::ValuesFrom => ("Helm values from `valuesFrom`, once for each cluster", split),
            Expense::Objects => ("generated objects and Secrets", split),
            Expense::Patches => ("what `outputPatches` add", "narrow their targets, or copy less"),
            Expense::Messages => ("messages", "render with one cluster, and fix what it reports"),
        };
        let cause =
            format!("this run's copies would exceed the limit of 512 MiB, mostly with {what}");
        let mut refusal = Diagnostic::new(Code::TOO_LARGE, cause, remedy);
        refusal.ends_run = true;
        refusal
    }
}

/// All clusters of a run share one. Once it is exceeded, every call returns the same error.
#[derive(Default)]
pub struct Budget {
    spent: [AtomicUsize; Expense::ALL.len()],
    refusal: OnceLock<Diagnostic>,
}

impl Budget {
    /// To be called before the copy is made, wherever its size is known by then.
    pub fn spend(&self, expense: Expense, bytes: usize) -> Result<(), Diagnostic> {
        self.check()?;
        self.spent[expense as usize].fetch_add(bytes.min(LIMIT + 1), Ordering::Relaxed);
        let spent_on = |expense: &Expense| self.spent[*expense as usize].load(Ordering::Relaxed);
        if Expense::ALL.iter().map(spent_on).sum::<usize>() > LIMIT {
            let largest = Expense::ALL.into_iter().max_by_key(spent_on).unwrap_or(expense);
            self.refusal.get_or_init(|| largest.refusal());
        }
        self.check()
    }

    /// A generated object is kept only as text, so only that counts.
    pub fn spend_on_object(&self, object: &Node) -> Result<(), Diagnostic> {
        self.spend(Expense::Objects, text_length(object))
    }

    /// For a rule that can report a mistake many times for each cluster.
    pub fn spend_on_message(&self, message: &Diagnostic) -> Result<(), Diagnostic> {
        let texts = message.cause.len() + message.remedy.len();
        self.spend(Expense::Messages, MESSAGE_BYTES + texts)
    }

    pub fn check(&self) -> Result<(), Diagnostic> {
        match self.refusal.get() {
            Some(refusal) => Err(refusal.clone()),
            None => Ok(()),
        }
    }
}

fn text_length(node: &Node) -> usize {
    let items: usize = node.items().iter().map(|item| text_length(item) + 2).sum();
    let entries: usize =
        node.entries().iter().map(|(key, value)| key.len() + text_length(value) + 2).sum();
    node.text().len() + items + entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_refusal_names_the_largest_expense_and_is_final() {
        let budget = Budget::default();
        assert!(budget.spend(Expense::ValuesFrom, LIMIT).is_ok());
        let refusal = budget.spend(Expense::Objects, 1).unwrap_err();
        assert!(refusal.cause.contains("`valuesFrom`"));
        assert_eq!(budget.spend(Expense::Patches, usize::MAX), Err(refusal));
    }
}
