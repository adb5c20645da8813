//! The hosts: kpt, kustomize, a plain folder and bare stdin.

mod broken;
mod example;
pub mod expected;
mod folder;
mod gate;
mod location;
mod ownership;
mod placement;
mod protocol;
mod testdata;

mod slow {
    mod interrupted;
}

mod with_tools {
    mod input;
    mod kpt;
    mod kustomize;
    mod kustomize_commands;
    mod life;
    mod merges;
    mod porch;
    mod sealed_config;
    mod sections;
}
