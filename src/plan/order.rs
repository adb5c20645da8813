//! Orders steps by what they provide and require, and by the dependencies that they name.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::budget::{Budget, Expense};
use super::graph::{self, Vertex};
use super::step::{Capability, Step};
use crate::diagnostic::{Code, Diagnostic, did_you_mean};

/// What `before` and `dependsOn` call the step that installs Flux, whatever name a layout gives it.
pub const FLUX_STEP: &str = "flux";

/// Returns the steps in order, each with a complete `after`.
pub(super) fn order(
    mut steps: Vec<Step>,
    budget: &Budget,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Step> {
    // The cluster may need these steps in order to come up at all.
    steps.sort_by_key(Step::waits_for_cluster);
    let providers = Providers::of(&steps);
    let flux_step = providers.first(&Capability::Flux);
    for step in steps.iter_mut().filter(|step| step.is_user_ordered) {
        if let Some(flux_step) = flux_step {
            for name in step.after.iter_mut().filter(|name| *name == FLUX_STEP) {
                name.clone_from(flux_step);
            }
        }
        step.named_after.clone_from(&step.after);
    }
    for step in &mut steps {
        let required = providers.required_by(step);
        // Every chart may wait for every Secret.
        let size = required.iter().map(|name| size_of::<String>() + name.len()).sum();
        if let Err(refusal) = budget.spend(Expense::Objects, size) {
            diagnostics.push(refusal);
            return Vec::new();
        }
        step.after.extend(required.into_iter().cloned());
    }

    apply_before(
        &mut steps,
        providers.first(&Capability::FluxInstaller).or(flux_step),
        diagnostics,
    );
    apply_preferences(&mut steps, &providers);
    for step in &mut steps {
        // A step that waits for another one gets the kubeconfig through it.
        if step.after.is_empty() && step.waits_for_cluster() {
            step.after.extend(providers.first(&Capability::Kubeconfig).cloned());
        }
        step.after = step.after.drain(..).collect::<IndexSet<String>>().into_iter().collect();
    }

    let mut steps = sorted(steps, diagnostics);
    spread_precedence(&mut steps);
    steps
}

/// The names of the steps that provide each capability.
struct Providers(HashMap<Capability, Vec<String>>);

impl Providers {
    fn of(steps: &[Step]) -> Providers {
        let mut providers: HashMap<Capability, Vec<String>> = HashMap::new();
        for step in steps {
            for capability in &step.provides {
                providers.entry(capability.clone()).or_default().push(step.name.clone());
            }
        }
        Providers(providers)
    }

    fn first(&self, capability: &Capability) -> Option<&String> {
        self.0.get(capability)?.first()
    }

    fn required_by(&self, step: &Step) -> Vec<&String> {
        let mut names = Vec::new();
        for capability in step.requires.iter().filter(|each| !step.provides.contains(each)) {
            let Some(provider) = self.first(capability) else { continue };
            match capability {
                Capability::Kubeconfig => {}
                Capability::EarlySecrets(_) => names.extend(&self.0[capability]),
                // A step that comes before a namespace's owner gets the empty namespace.
                Capability::Namespace(name) if self.comes_before(step, provider) => {
                    let empty = Capability::EmptyNamespace(name.clone());
                    names.push(self.first(&empty).unwrap_or(provider));
                }
                _ => names.push(provider),
            }
        }
        names
    }

    fn comes_before(&self, step: &Step, other: &String) -> bool {
        let flux = [Capability::Flux, Capability::FluxInstaller];
        let installs_flux = flux.iter().any(|flux| self.first(flux) == Some(other));
        step.before.iter().any(|name| name == other || (name == FLUX_STEP && installs_flux))
    }
}

fn apply_preferences(steps: &mut [Step], providers: &Providers) {
    for position in 0..steps.len() {
        for capability in std::mem::take(&mut steps[position].prefers) {
            if let Some(provider) = providers.first(&capability)
                && !waits_for(steps, provider, &steps[position].name)
            {
                steps[position].after.push(provider.clone());
            }
        }
    }
}

/// Whether the step `name` waits for `other`, directly or through further steps.
fn waits_for(steps: &[Step], name: &str, other: &str) -> bool {
    let mut names = IndexSet::from([name]);
    let mut position = 0;
    while let Some(&name) = names.get_index(position) {
        let step = steps.iter().find(|step| step.name == name);
        names.extend(step.into_iter().flat_map(|step| &step.after).map(String::as_str));
        position += 1;
    }
    names.contains(other)
}

fn sorted(steps: Vec<Step>, diagnostics: &mut Vec<Diagnostic>) -> Vec<Step> {
    let vertices = steps.iter().map(|step| Vertex {
        name: &step.name,
        after: step.after.iter().map(String::as_str).collect(),
        field: &step.field,
        is_user_ordered: step.is_user_ordered,
    });
    let positions = graph::order(&vertices.collect::<Vec<_>>(), "step", diagnostics);
    let mut steps: Vec<Option<Step>> = steps.into_iter().map(Some).collect();
    positions.into_iter().filter_map(|position| steps[position].take()).collect()
}

/// What a step that precedes the provisioners waits for has to precede them too.
fn spread_precedence(ordered: &mut [Step]) {
    for position in (0..ordered.len()).rev() {
        if let ([earlier @ .., step], _) = ordered.split_at_mut(position + 1)
            && step.precedes_provisioners
        {
            let needed = earlier.iter_mut().filter(|other| step.after.contains(&other.name));
            for other in needed {
                other.precedes_provisioners = true;
            }
        }
    }
}

fn apply_before(steps: &mut [Step], flux_step: Option<&String>, diagnostics: &mut Vec<Diagnostic>) {
    for position in 0..steps.len() {
        for later in std::mem::take(&mut steps[position].before) {
            // A Cluster API cluster is not available until it has its CNI.
            steps[position].precedes_provisioners |= later == FLUX_STEP;
            let name = steps[position].name.clone();
            let later = match flux_step {
                // The installer comes before Flux anyway.
                Some(step) if later == FLUX_STEP && *step == name => continue,
                Some(step) if later == FLUX_STEP => step,
                _ => &later,
            };
            if Some(later) == flux_step && steps[position].requires.contains(&Capability::Flux) {
                let cause =
                    "this step has Flux objects, which cannot be applied before Flux is installed";
                let error = Diagnostic::new(
                    Code::DEPENDENCY_CYCLE,
                    cause,
                    "use plain manifests here, or remove `before`",
                );
                diagnostics.push(error.at(steps[position].field.key("before")));
                continue;
            }
            match steps.iter_mut().find(|step| step.name == *later) {
                Some(step) => step.after.push(name),
                None => {
                    let remedy = did_you_mean(later, steps.iter().map(|step| step.name.as_str()));
                    let error = Diagnostic::new(
                        Code::UNKNOWN_NAME,
                        format!("no step is named `{later}`"),
                        remedy,
                    );
                    diagnostics.push(error.at(steps[position].field.key("before")));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::step::Payload;

    fn step(name: &str, provides: &[Capability], requires: &[Capability]) -> Step {
        let mut step = Step::new(name, "field", &[], Payload::Objects(Vec::new()));
        step.provides.extend_from_slice(provides);
        step.requires.extend_from_slice(requires);
        step
    }

    fn ordered(steps: Vec<Step>) -> Vec<String> {
        let mut diagnostics = Vec::new();
        let steps = order(steps, &Budget::default(), &mut diagnostics);
        assert_eq!(diagnostics, []);
        steps.iter().map(|step| format!("{}<{}", step.name, step.after.join(","))).collect()
    }

    #[test]
    fn a_step_waits_for_the_first_provider_of_what_it_requires() {
        let namespace = [Capability::Namespace("a".into())];
        let steps = vec![
            step("user", &[], &namespace),
            step("first", &namespace, &namespace),
            step("second", &namespace, &namespace),
        ];
        assert_eq!(ordered(steps), ["first<", "user<first", "second<"]);
    }

    #[test]
    fn only_the_first_steps_name_the_provider_of_the_kubeconfig() {
        let provider =
            Step { requires: Vec::new(), ..step("access", &[Capability::Kubeconfig], &[]) };
        let steps = vec![
            step("a", &[Capability::Flux], &[]),
            step("b", &[], &[Capability::Flux]),
            provider,
        ];
        assert_eq!(ordered(steps), ["access<", "a<access", "b<a"]);
    }

    #[test]
    fn a_preference_yields_to_the_opposite_order() {
        let namespace = [Capability::PreparedNamespace("a".into())];
        let chart = || Step { prefers: namespace.to_vec(), ..step("chart", &[], &[]) };
        let labels = || step("labels", &namespace, &[]);
        assert_eq!(ordered(vec![chart(), labels()]), ["labels<", "chart<labels"]);
        let later = Step { after: vec!["chart".into()], ..labels() };
        assert_eq!(ordered(vec![chart(), later]), ["chart<", "labels<chart"]);
    }

    #[test]
    fn before_flux_means_the_step_that_provides_flux() {
        let cni = Step { before: vec!["flux".into()], ..step("cni", &[], &[]) };
        let steps = vec![step("install", &[Capability::Flux], &[]), cni];
        assert_eq!(ordered(steps), ["cni<", "install<cni"]);
    }
}
