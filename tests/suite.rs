//! Every test that needs no outside data and none of Flux's controllers. See docs/testing.md.

mod clusters;
mod commands;
mod distribution;
mod fleets;
mod hosts;
mod inline;
mod input;
mod layers;
mod lifecycle;
mod manual;
mod safety;
mod sections;
mod support;
mod upgrade;
