//! No HelmRelease of the user's has a password or token among its values.

use super::leak::{Leak, Remedy};
use crate::api::helm::HelmReleaseSpec;
use crate::api::helm_passwords;
use crate::api::meta::Spec;
use crate::diagnostic::Segment;
use crate::krm::Identity;
use crate::yaml::Node;

pub const REMEDY: &str = "move it to a sealed Secret, and name that in `valuesFrom`";

pub struct Password<'n> {
    pub text: &'n str,
    /// Names its place among the values, and does not quote it.
    pub cause: String,
}

pub fn may_be_in(text: &str) -> bool {
    text.contains(HelmReleaseSpec::KIND)
}

pub fn find(object: &Node, place: &str) -> Option<Leak> {
    Some(Leak::new(place, password_in(object)?.cause, Remedy::Other(REMEDY)))
}

/// The first one, if the object is a HelmRelease.
pub fn password_in(object: &Node) -> Option<Password<'_>> {
    let identity = Identity::of(object);
    if !HelmReleaseSpec::describes(&identity) {
        return None;
    }
    let values = &object["spec"]["values"];
    let path = helm_passwords::find(values).into_iter().next()?;
    let value = path.iter().fold(values, |node, segment| match segment {
        Segment::Key(key) => &node[&**key],
        Segment::Index(index) => &node.items()[*index],
    });
    let cause = format!(
        "`{path}` in the values of {identity} looks like a password or token, and is in clear"
    );
    Some(Password { text: value.text(), cause })
}
