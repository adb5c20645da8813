//! Inline steps, `flux.sync`, the `seal` command and the hosts that depend on them.

mod gate;
mod package;
mod seal;
mod seeds;
mod switching;
mod sync;

mod with_tools {
    mod kustomize;
}
