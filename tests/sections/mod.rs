//! The sections `argocd`, `aks`, `kubeconfigs` and `packages`, by the files that they write.

mod aks;
mod argocd;
mod argocd_secrets;
mod charts;
mod flux_itself;
mod helm_values;
mod kustomizations;
mod packages;
mod root_sync;
mod sources;

mod with_tools {
    mod kubeconfig_changes;
    mod kubeconfigs;
    mod kustomize;
    mod together;
}
