//! Orders things that come after one another, and explains where that is impossible.

use std::collections::HashMap;

use crate::krm::{Finding, did_you_mean};

pub struct Vertex<'a> {
    pub name: &'a str,
    pub after: Vec<&'a str>,
    /// The config field that it comes from.
    pub field: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

/// The positions of `vertices`, each after those that it names and otherwise as given.
/// Reports names that stand twice, unknown names and cycles. `noun` says what a vertex is.
pub fn order(vertices: &[Vertex<'_>], noun: &str, findings: &mut Vec<Finding>) -> Vec<usize> {
    let edges = resolve(vertices, noun, findings);
    let mut visits = vec![Visit::Waiting; vertices.len()];
    let mut ordered = Vec::with_capacity(vertices.len());
    for root in 0..vertices.len() {
        if visits[root] != Visit::Waiting {
            continue;
        }
        visits[root] = Visit::Open;
        let mut trail = vec![(root, edges[root].iter())];
        while let Some((current, remaining)) = trail.last_mut() {
            match remaining.next().map(|&next| (next, visits[next])) {
                Some((_, Visit::Done)) => {}
                Some((next, Visit::Waiting)) => {
                    visits[next] = Visit::Open;
                    trail.push((next, edges[next].iter()));
                }
                Some((next, Visit::Open)) => {
                    let ring = trail.iter().map(|(at, _)| *at).skip_while(|&at| at != next);
                    findings.push(cycle(&ring.map(|at| &vertices[at]).collect::<Vec<_>>()));
                }
                None => {
                    visits[*current] = Visit::Done;
                    ordered.push(*current);
                    trail.pop();
                }
            }
        }
    }
    ordered
}

fn resolve(vertices: &[Vertex<'_>], noun: &str, findings: &mut Vec<Finding>) -> Vec<Vec<usize>> {
    let mut positions = HashMap::with_capacity(vertices.len());
    // An empty name stands for one that was refused already.
    for (position, vertex) in vertices.iter().enumerate().filter(|(_, v)| !v.name.is_empty()) {
        if *positions.entry(vertex.name).or_insert(position) != position {
            let cause = format!("there is already a {noun} named `{}`", vertex.name);
            findings.push(Finding::error(vertex.field, cause, "give it another name"));
        }
    }
    let mut position_of = |vertex: &Vertex<'_>, name: &str| {
        let position = positions.get(name).copied();
        if position.is_none() && !name.is_empty() {
            let others = vertices.iter().map(|v| v.name).filter(|other| *other != vertex.name);
            let field = format!("{}.dependsOn", vertex.field);
            let cause = format!("no {noun} is named `{name}`");
            findings.push(Finding::error(field, cause, did_you_mean(name, others)));
        }
        position
    };
    let edges_of = |vertex: &Vertex<'_>| -> Vec<usize> {
        vertex.after.iter().filter_map(|name| position_of(vertex, name)).collect()
    };
    vertices.iter().map(edges_of).collect()
}

fn cycle(ring: &[&Vertex<'_>]) -> Finding {
    let names: Vec<&str> = ring.iter().chain(&ring[..1]).map(|vertex| vertex.name).collect();
    // Our own steps form no cycle, so the fault lies with an entry of one of the user's lists.
    let culprit = ring.iter().find(|vertex| vertex.field.ends_with(']')).unwrap_or(&ring[0]);
    let cause = format!("these wait for each other in a cycle: {}", names.join(" -> "));
    Finding::error(culprit.field, cause, "remove one of these dependencies")
}
