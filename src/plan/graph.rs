//! Orders things that depend on one another, and explains why when that is impossible.

use std::collections::HashMap;

use crate::diagnostic::{Code, Diagnostic, FieldPath, did_you_mean};

pub struct Vertex<'a> {
    pub name: &'a str,
    pub after: Vec<&'a str>,
    /// The config field that it comes from.
    pub field: &'a FieldPath,
    /// Whether the user wrote its dependencies, and so can change them.
    pub is_user_ordered: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Done,
}

/// Returns the positions of `vertices`, each after its dependencies and otherwise in the given order.
/// Reports duplicate names, unknown names and cycles. `noun` says what a vertex is.
pub fn order(vertices: &[Vertex<'_>], noun: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<usize> {
    let edges = resolve(vertices, noun, diagnostics);
    let mut visits = vec![Visit::Waiting; vertices.len()];
    let mut ordered = Vec::new();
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
                    let members = trail.iter().map(|(at, _)| *at).skip_while(|&at| at != next);
                    diagnostics.push(cycle(&members.map(|at| &vertices[at]).collect::<Vec<_>>()));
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

fn resolve(
    vertices: &[Vertex<'_>],
    noun: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Vec<usize>> {
    let mut positions = HashMap::new();
    for (position, vertex) in vertices.iter().enumerate() {
        if *positions.entry(vertex.name).or_insert(position) != position {
            let cause = format!("there is already a {noun} named `{}`", vertex.name);
            diagnostics.push(
                Diagnostic::new(Code::DUPLICATE_NAME, cause, "give it another name")
                    .at(vertex.field),
            );
        }
    }
    let mut position_of = |vertex: &Vertex<'_>, name: &str| {
        let position = positions.get(name).copied();
        if position.is_none() {
            let others = vertices.iter().map(|v| v.name).filter(|other| *other != vertex.name);
            let field = vertex.field.key("dependsOn");
            let cause = format!("no {noun} is named `{name}`");
            diagnostics.push(
                Diagnostic::new(Code::UNKNOWN_NAME, cause, did_you_mean(name, others)).at(field),
            );
        }
        position
    };
    let edges_of = |vertex: &Vertex<'_>| -> Vec<usize> {
        vertex.after.iter().filter_map(|name| position_of(vertex, name)).collect()
    };
    vertices.iter().map(edges_of).collect()
}

fn cycle(members: &[&Vertex<'_>]) -> Diagnostic {
    let names: Vec<&str> = members.iter().chain(&members[..1]).map(|vertex| vertex.name).collect();
    let culprit = members.iter().find(|vertex| vertex.is_user_ordered).unwrap_or(&members[0]);
    let cause = format!("dependency cycle: {}", names.join(" -> "));
    Diagnostic::new(Code::DEPENDENCY_CYCLE, cause, "remove one of these dependencies")
        .at(culprit.field)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The order and the errors for entries of name and dependencies. Only `b` is the user's.
    fn run(entries: &[(&str, &[&str])]) -> (Vec<usize>, Vec<String>) {
        let fields: Vec<_> =
            (0..entries.len()).map(|at| FieldPath::from("list").index(at)).collect();
        let vertices = entries.iter().zip(&fields).map(|(&(name, after), field)| Vertex {
            name,
            after: after.to_vec(),
            field,
            is_user_ordered: name == "b",
        });
        let mut errors = Vec::new();
        let order = order(&vertices.collect::<Vec<_>>(), "step", &mut errors);
        (order, errors.iter().map(|error| error.field.to_string()).collect())
    }

    #[test]
    fn a_vertex_moves_only_for_its_dependents() {
        assert_eq!(run(&[("a", &["c"]), ("b", &[]), ("c", &[])]), (vec![2, 0, 1], vec![]));
    }

    #[test]
    fn a_cycle_is_reported_at_an_entry_that_the_user_can_change() {
        assert_eq!(run(&[("a", &["b"]), ("b", &["a"])]).1, ["list[1]"]);
    }

    #[test]
    fn duplicate_and_unknown_names_are_reported() {
        assert_eq!(run(&[("a", &["x"]), ("a", &[])]).1, ["list[1]", "list[0].dependsOn"]);
    }
}
