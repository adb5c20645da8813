//! With its Konnectivity add-on, Kamaji writes that kubeconfig itself.

use super::config::KubeconfigStyle;
use super::style::Style;
use crate::api::meta::ObjectMeta;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::package::{Item, Package};
use crate::plan::Cluster;

pub fn check(
    secret: &ObjectMeta,
    field: &FieldPath,
    cluster: &Cluster,
    package: &Package<'_>,
) -> Option<Diagnostic> {
    if secret.name != Style::new(KubeconfigStyle::Konnectivity, &cluster.name).name {
        return None;
    }
    let has_add_on = |item: &&Item<'_>| {
        item.identity.is("kamaji.clastix.io", "TenantControlPlane")
            && ["", &secret.namespace].contains(&item.identity.namespace.as_str())
            && item.object()["spec"]["addons"]["konnectivity"].is_map()
    };
    let tenant = package.foreign_named(&cluster.name).map(|(_, item)| item).find(has_add_on)?;
    let cause = format!(
        "the TenantControlPlane in {} has the Konnectivity add-on, so Kamaji writes this Secret too",
        tenant.location()
    );
    let remedy = "remove this entry for that cluster, or `spec.addons.konnectivity` there";
    Some(Diagnostic::new(Code::TWO_OWNERS, cause, remedy).at(field))
}
