//! The `kubeconfigs` section.

pub mod with_tools {
    pub mod built;
    mod changes;
    mod servers;
}
