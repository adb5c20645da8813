//! The sections `argocd`, `aks`, `kubeconfigs` and `packages`, by the files that they write.

#[path = "../support/mod.rs"]
mod support;

mod aks;
mod argocd;
mod argocd_secrets;
mod fleet;
mod kubeconfig_changes;
mod kubeconfigs;
mod kustomize;
mod packages;
mod root_sync;
mod together;
