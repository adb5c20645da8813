//! Collects the diagnostics of work that is spread over the machine's cores.

use rayon::prelude::*;

use super::message::Diagnostic;

/// Calls `work` on each item, and adds its diagnostics to `found`. Both keep the items' order.
pub fn par_map<T: Sync, R: Send>(
    items: &[T],
    found: &mut Vec<Diagnostic>,
    work: impl Fn(&T) -> (R, Vec<Diagnostic>) + Sync + Send,
) -> Vec<R> {
    let (results, diagnostics): (Vec<R>, Vec<Vec<Diagnostic>>) = items.par_iter().map(work).unzip();
    found.extend(diagnostics.into_iter().flatten());
    results
}
