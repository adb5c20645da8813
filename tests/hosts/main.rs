//! The main job under each host: kpt, kustomize, a plain folder and bare stdin.

#[path = "../support/mod.rs"]
mod support;

mod config;
mod example;
mod fixture;
mod flux_section;
mod folder;
mod git;
mod interrupted;
mod keys;
mod kustomize;
mod mistakes;
mod objects;
mod ownership;
mod properties;
mod protocol;
mod sealing;
mod stream;
mod testdata;
