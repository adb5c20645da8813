//! No HelmRelease of the user's has a password or token among its values.

use super::leak::{Leak, Remedy};
use crate::api::helm::HelmReleaseSpec;
use crate::api::helm_passwords;
use crate::api::meta::Spec;
use crate::krm::Identity;
use crate::yaml::Node;

pub fn may_be_in(text: &str) -> bool {
    text.contains(HelmReleaseSpec::KIND)
}

pub fn find(object: &Node, place: &str) -> Option<Leak> {
    let identity = Identity::of(object);
    if !HelmReleaseSpec::describes(&identity) {
        return None;
    }
    let path = helm_passwords::find(&object["spec"]["values"]).into_iter().next()?;
    let cause = format!(
        "`{path}` in the values of {identity} looks like a password or token, and is in clear"
    );
    Some(Leak::new(
        place,
        cause,
        Remedy::Other("move it to a sealed Secret, and name that in `valuesFrom`"),
    ))
}
