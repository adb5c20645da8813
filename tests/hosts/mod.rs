//! Bootstrapping a cluster under each host: kpt, kustomize, a plain folder and bare stdin.

mod config;
mod example;
mod expected;
mod flux_section;
mod folder;
mod git;
mod harness;
mod interrupted;
mod keys;
mod mistakes;
mod ownership;
mod properties;
mod protocol;
mod sealing;
mod stream;
mod testdata;

mod with_tools {
    mod kustomize;
}
