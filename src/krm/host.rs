//! What runs the function, as all that the rest of the code may know about it.

#[derive(Clone, Copy, Debug)]
pub struct Host {
    /// Items are files, and have paths. Otherwise they are one stream, for one folder.
    pub has_files: bool,
    /// What a run writes is among the items of the next.
    pub keeps_output: bool,
    /// It reads an unquoted scalar as a number or a date, and passes it on in another spelling.
    pub rewrites_scalars: bool,
    /// It shows the `results` of the ResourceList to the user.
    pub shows_results: bool,
    /// It renders a clone once before the clone has its own values.
    pub renders_early: bool,
}

impl Host {
    /// kpt or a folder on disk.
    pub const FILES: Host = Host {
        has_files: true,
        keeps_output: true,
        rewrites_scalars: false,
        shows_results: true,
        renders_early: false,
    };

    pub const PORCH: Host = Host { renders_early: true, ..Host::FILES };

    pub const KUSTOMIZE: Host = Host {
        has_files: false,
        keeps_output: false,
        rewrites_scalars: true,
        shows_results: false,
        renders_early: false,
    };
}
