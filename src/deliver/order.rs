//! Puts a plan's steps in the order in which they run.

use indexmap::IndexSet;

use crate::krm::{Finding, did_you_mean};
use crate::model::Plan;
use crate::model::graph::{self, Vertex};

/// Afterwards each step's `after` is complete, and names only steps that stand before it.
pub fn order(plan: &mut Plan) {
    turn_before_into_after(plan);
    if let Some(provider) = &plan.kubeconfig_step {
        let first_steps =
            plan.steps.iter_mut().filter(|step| step.needs_cluster && step.after.is_empty());
        first_steps.for_each(|step| step.after.push(provider.clone()));
    }
    for step in plan.steps.iter_mut().filter(|step| step.after.len() > 1) {
        step.after = step.after.drain(..).collect::<IndexSet<String>>().into_iter().collect();
    }
    let vertices = plan.steps.iter().map(|step| Vertex {
        name: &step.name,
        after: step.after.iter().map(String::as_str).collect(),
        field: &step.field,
    });
    let positions = graph::order(&vertices.collect::<Vec<_>>(), "step", &mut plan.findings);
    let mut steps: Vec<_> = plan.steps.drain(..).map(Some).collect();
    plan.steps.extend(positions.into_iter().filter_map(|position| steps[position].take()));
}

fn turn_before_into_after(plan: &mut Plan) {
    for position in 0..plan.steps.len() {
        let name = plan.steps[position].name.clone();
        for later in std::mem::take(&mut plan.steps[position].before) {
            // A layout may call the step that installs Flux something else.
            let later = plan.flux_step.clone().filter(|_| later == "flux").unwrap_or(later);
            match plan.steps.iter_mut().find(|step| step.name == later) {
                Some(step) => step.after.push(name.clone()),
                None => plan.findings.push(Finding::error(
                    format!("{}.before", plan.steps[position].field),
                    format!("no step is named `{later}`"),
                    did_you_mean(&later, plan.steps.iter().map(|step| step.name.as_str())),
                )),
            }
        }
    }
}
