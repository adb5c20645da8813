//! Flux's kinds: which controller brings each, and which releases serve each version of it.

use super::version::{Version, VersionRange};

/// The first release of which nothing is known here.
const UNKNOWN_RELEASE: Version = [2, 10, 0];
const OLDEST: Version = [0; 3];

/// An API version, the first release that serves it, and the first that no longer does.
type Served = (&'static str, Version, Option<Version>);

const V1BETA1: Served = ("v1beta1", OLDEST, Some([2, 7, 0]));
const STABLE: &[Served] = &[V1BETA1, ("v1beta2", OLDEST, Some([2, 8, 0])), ("v1", OLDEST, None)];
const IMAGE: &[Served] = &[V1BETA1, ("v1beta2", OLDEST, Some([2, 9, 0])), ("v1", [2, 7, 0], None)];

pub struct FluxKind {
    group: &'static str,
    kinds: &'static [&'static str],
    pub controller: &'static str,
    /// The newest is last.
    versions: &'static [Served],
}

const KINDS: [FluxKind; 10] = [
    FluxKind {
        group: "source.toolkit.fluxcd.io",
        kinds: &["Bucket", "GitRepository", "HelmChart", "HelmRepository"],
        controller: "source-controller",
        versions: STABLE,
    },
    FluxKind {
        group: "source.toolkit.fluxcd.io",
        kinds: &["OCIRepository"],
        controller: "source-controller",
        versions: &[("v1beta2", OLDEST, Some([2, 8, 0])), ("v1", [2, 6, 0], None)],
    },
    FluxKind {
        group: "source.toolkit.fluxcd.io",
        kinds: &["ExternalArtifact"],
        controller: "source-controller",
        versions: &[("v1", [2, 7, 0], None)],
    },
    FluxKind {
        group: "source.extensions.fluxcd.io",
        kinds: &["ArtifactGenerator"],
        controller: "source-watcher",
        versions: &[("v1beta1", [2, 7, 0], None)],
    },
    FluxKind {
        group: "kustomize.toolkit.fluxcd.io",
        kinds: &["Kustomization"],
        controller: "kustomize-controller",
        versions: STABLE,
    },
    FluxKind {
        group: "helm.toolkit.fluxcd.io",
        kinds: &["HelmRelease"],
        controller: "helm-controller",
        versions: &[
            ("v2beta1", OLDEST, Some([2, 7, 0])),
            ("v2beta2", OLDEST, Some([2, 8, 0])),
            ("v2", OLDEST, None),
        ],
    },
    FluxKind {
        group: "notification.toolkit.fluxcd.io",
        kinds: &["Alert", "Provider"],
        controller: "notification-controller",
        versions: &[V1BETA1, ("v1beta2", OLDEST, Some([2, 9, 0])), ("v1beta3", OLDEST, None)],
    },
    FluxKind {
        group: "notification.toolkit.fluxcd.io",
        kinds: &["Receiver"],
        controller: "notification-controller",
        versions: &[V1BETA1, ("v1beta2", OLDEST, Some([2, 9, 0])), ("v1", OLDEST, None)],
    },
    FluxKind {
        group: "image.toolkit.fluxcd.io",
        kinds: &["ImagePolicy", "ImageRepository"],
        controller: "image-reflector-controller",
        versions: IMAGE,
    },
    FluxKind {
        group: "image.toolkit.fluxcd.io",
        kinds: &["ImageUpdateAutomation"],
        controller: "image-automation-controller",
        versions: IMAGE,
    },
];

impl FluxKind {
    pub fn find(group: &str, kind: &str) -> Option<&'static FluxKind> {
        KINDS.iter().find(|each| each.group == group && each.kinds.contains(&kind))
    }

    /// The versions that the newest release in the range serves, the newest last.
    pub fn served_by(&self, releases: &VersionRange) -> Vec<&'static str> {
        let is_served = |(_, since, until): &&Served| {
            releases.reaches(*since) && !until.is_some_and(|until| releases.reaches(until))
        };
        self.versions.iter().filter(is_served).map(|(version, ..)| *version).collect()
    }

    /// Whether a release that is newer than this table could serve the version.
    pub fn may_gain(&self, version: &str, releases: &VersionRange) -> bool {
        releases.reaches(UNKNOWN_RELEASE) && self.versions.iter().all(|each| each.0 != version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_serves_what_its_newest_release_does() {
        let served = |kind: &str, range: &str| {
            let kind = FluxKind::find("source.toolkit.fluxcd.io", kind).unwrap();
            kind.served_by(&VersionRange::parse(range).unwrap()).join(" ")
        };
        assert_eq!(served("OCIRepository", "v2.5.1"), "v1beta2");
        assert_eq!(served("OCIRepository", "2.7.x"), "v1beta2 v1");
        assert_eq!(served("OCIRepository", ">=2.5"), "v1");
        assert_eq!(served("ExternalArtifact", "~2.6"), "");
    }
}
