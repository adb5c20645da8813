//! The profiles and the entries of `flux.kustomizations`, in one list.

use super::config::{Flux, Profile};
use crate::diagnostic::{Diagnostic, FieldPath};
use crate::layout::{FLEET_SOURCE, Layout, ProfileKind};
use crate::plan::graph::{self, Vertex};
use crate::sections::kustomization_entry::KustomizationEntry;
use crate::sections::kustomization_options::Options;

pub struct Member<'a> {
    /// What `dependsOn` calls it.
    pub name: String,
    pub field: FieldPath,
    pub after: Vec<String>,
    pub source: &'a str,
    pub folder: String,
    pub kind: MemberKind<'a>,
}

#[derive(Clone, Copy)]
pub enum MemberKind<'a> {
    DefaultProfile,
    AttachedProfile(&'a Profile),
    Kustomization(&'a KustomizationEntry),
}

impl<'a> Member<'a> {
    pub fn options(&self) -> Options<'a> {
        match self.kind {
            MemberKind::DefaultProfile => Options::default(),
            MemberKind::AttachedProfile(profile) => profile.options(),
            MemberKind::Kustomization(entry) => entry.options(),
        }
    }
}

/// Each kind of profile waits for all profiles of the nearest kind before it that has any.
pub fn list<'a>(section: &'a Flux, layout: &Layout, has_default_profiles: bool) -> Vec<Member<'a>> {
    let mut members: Vec<Member<'a>> = Vec::new();
    let mut after: Vec<String> = Vec::new();
    for kind in ProfileKind::ALL {
        let first = members.len();
        if has_default_profiles {
            members.push(Member {
                name: kind.name().to_owned(),
                field: "flux".into(),
                after: after.clone(),
                source: FLEET_SOURCE,
                folder: layout.profile_folder(kind),
                kind: MemberKind::DefaultProfile,
            });
        }
        let attached = FieldPath::from("flux.profiles").key(kind.name());
        members.extend(attached.entries(section.profiles.of_kind(kind)).map(|(field, profile)| {
            Member {
                name: format!("{}-{}", kind.name(), profile.name),
                field,
                after: after.clone(),
                source: profile.source.as_deref().unwrap_or(FLEET_SOURCE),
                folder: profile.path.to_string(),
                kind: MemberKind::AttachedProfile(profile),
            }
        }));
        if members.len() > first {
            after = members[first..].iter().map(|member| member.name.clone()).collect();
        }
    }
    let entries = FieldPath::from("flux.kustomizations").entries(&section.kustomizations);
    members.extend(entries.map(|(field, entry)| Member {
        name: entry.name.to_string(),
        field,
        after: entry.depends_on.iter().map(ToString::to_string).collect(),
        source: entry.source.as_deref().unwrap_or(FLEET_SOURCE),
        folder: entry.path.to_string(),
        kind: MemberKind::Kustomization(entry),
    }));
    members
}

/// Reports duplicate names, unknown dependencies and cycles.
pub fn check(members: &[Member<'_>], diagnostics: &mut Vec<Diagnostic>) {
    let vertices = members.iter().map(|member| Vertex {
        name: &member.name,
        after: member.after.iter().map(String::as_str).collect(),
        field: &member.field,
        is_user_ordered: matches!(member.kind, MemberKind::Kustomization(_)),
    });
    graph::order(&vertices.collect::<Vec<_>>(), "profile or Kustomization", diagnostics);
}
