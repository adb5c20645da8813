//! The steps as a Mermaid flowchart. Nodes are numbered, and labels are validated names, so a
//! config cannot inject Mermaid syntax.

use super::self_sync;
use crate::plan::PlannedCluster;

/// A name, and the names that it comes after.
type Vertex<'p> = (&'p str, Vec<&'p str>);

pub fn draw(clusters: &[PlannedCluster]) -> String {
    let mut lines = vec!["flowchart TB".to_owned()];
    for (number, cluster @ PlannedCluster { plan, .. }) in clusters.iter().enumerate() {
        let steps = plan
            .steps
            .iter()
            .map(|step| (step.name.as_str(), step.after.iter().map(String::as_str).collect()));
        let own = self_sync::kustomizations(cluster)
            .map(|(name, sync)| (name, sync.after.iter().map(String::as_str).collect()));
        let own: Vec<Vertex<'_>> = own.collect();
        let hub_id = format!("hub{number}");
        let own_id = format!("own{number}");
        lines.extend(subgraph(
            &hub_id,
            &format!(
                "{} bootstraps {}",
                if plan.cluster.layout.delivery.has_hub { "The hub" } else { "apply" },
                plan.cluster.name
            ),
            &steps.collect::<Vec<_>>(),
        ));
        if !own.is_empty() {
            lines.extend(subgraph(&own_id, &format!("{} syncs itself", plan.cluster.name), &own));
            lines.push(format!("  {hub_id} --> {own_id}"));
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

fn subgraph(id: &str, title: &str, vertices: &[Vertex<'_>]) -> Vec<String> {
    let mut lines = vec![format!("  subgraph {id}[\"{title}\"]"), "    direction LR".to_owned()];
    lines.extend(
        vertices.iter().enumerate().map(|(at, (name, _))| format!("    {id}_{at}[\"{name}\"]")),
    );
    for (at, (_, after)) in vertices.iter().enumerate() {
        let earlier =
            after.iter().filter_map(|name| vertices.iter().position(|(other, _)| other == name));
        lines.extend(earlier.map(|from| format!("    {id}_{from} --> {id}_{at}")));
    }
    lines.push("  end".to_owned());
    lines
}
