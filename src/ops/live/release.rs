//! What `apply` has to do, and may do, about a chart's release.

use anyhow::Result;

use super::history::{self, Revision};
use super::label;
use crate::api::flux_operator;
use crate::api::helm::RELEASE_CRD;
use crate::api::views::HelmReleaseView;
use crate::krm::Identity;
use crate::layout::REVISION_LABEL;
use crate::plan::Chart;
use crate::tools::Kubectl;
use crate::yaml::Node;

pub struct Release {
    /// Oldest first.
    pub revisions: Vec<Revision>,
    pub action: Action,
}

pub enum Action {
    /// The cluster is as the config has it.
    Nothing,
    /// Install or upgrade.
    Install,
    Uninstall,
    /// `apply` has installed this very entry, and something else has taken the release over since.
    Leave {
        found: String,
    },
    /// The cluster owns the release, and has it.
    HandedOver {
        found: String,
    },
    /// The entry would change a release that is not `apply`'s.
    Refuse {
        found: String,
        remedy: String,
    },
}

impl Release {
    pub fn read(chart: &Chart, kubectl: &Kubectl) -> Result<Release> {
        let revisions = history::read(chart, kubectl)?;
        let action = decide(chart, &revisions, kubectl)?;
        Ok(Release { revisions, action })
    }
}

fn decide(chart: &Chart, revisions: &[Revision], kubectl: &Kubectl) -> Result<Action> {
    if chart.is_installed_once {
        return decide_once(chart, revisions, kubectl);
    }
    let last = revisions.last().filter(|last| !last.is_uninstalled());
    let is_same_entry =
        !chart.uninstall && last.is_some_and(|last| label::matches(chart, &last.digest));
    let release = format!("the release {}/{}", chart.namespace, chart.release);

    // Flux may keep its revisions in another namespace, where helm would not see them.
    let helm_releases = kubectl.list_custom(RELEASE_CRD)?;
    if let Some(manager) = helm_releases.iter().find(|each| manages(each, chart)) {
        let found = format!("{release} belongs to {}{}", Identity::of(manager), running(manager));
        if is_same_entry {
            return Ok(Action::Leave { found });
        }
        let remedy = "check the context, or remove this entry and change that HelmRelease instead";
        return Ok(Action::Refuse { found, remedy: remedy.to_owned() });
    }

    let Some(last) = last else {
        return Ok(if chart.uninstall { Action::Nothing } else { Action::Install });
    };
    if !history::is_last_by_apply(revisions, chart, kubectl)? {
        let found = format!(
            "{release} has {} in revision {} ({}), which `apply` did not make",
            history::last_chart(chart, kubectl)?,
            last.number,
            last.status
        );
        if is_same_entry {
            return Ok(Action::Leave { found });
        }
        let remedy = format!(
            "check the context, remove this entry, or hand the release over with `kubectl -n {} label secret {} --overwrite {REVISION_LABEL}={}`",
            chart.namespace, last.secret, last.number
        );
        return Ok(Action::Refuse { found, remedy });
    }
    if chart.uninstall {
        return Ok(Action::Uninstall);
    }
    Ok(if is_same_entry && last.is_deployed() { Action::Nothing } else { Action::Install })
}

/// Only a cluster that shows no sign of the release gets it, and one where `apply` has failed to install it.
fn decide_once(chart: &Chart, revisions: &[Revision], kubectl: &Kubectl) -> Result<Action> {
    let release = format!("the release {}/{}", chart.namespace, chart.release);
    if let Some(manager) =
        kubectl.list_custom(RELEASE_CRD)?.iter().find(|each| manages(each, chart))
    {
        return Ok(Action::HandedOver {
            found: format!("{release} belongs to {}{}", Identity::of(manager), running(manager)),
        });
    }
    let Some(last) = revisions.last().filter(|last| !last.is_uninstalled()) else {
        // The operator may have come from its manifests, and the instance from any release.
        let is_of_operator =
            [flux_operator::NAME, flux_operator::INSTANCE_CHART].contains(&chart.name.as_str());
        if is_of_operator
            && let Some(instance) = kubectl.list_custom(flux_operator::INSTANCE_CRD)?.first()
        {
            return Ok(Action::HandedOver {
                found: format!("the cluster has {}", Identity::of(instance)),
            });
        }
        return Ok(Action::Install);
    };
    let has_run = revisions.iter().any(|each| each.is_deployed() || each.status == "superseded");
    if !has_run && history::is_last_by_apply(revisions, chart, kubectl)? {
        return Ok(Action::Install);
    }
    Ok(Action::HandedOver { found: format!("{release} is installed, in revision {}", last.number) })
}

/// Whether a HelmRelease installs the chart's release on the cluster that it is on.
fn manages(helm_release: &Node, chart: &Chart) -> bool {
    let view = HelmReleaseView::of(helm_release);
    view.kube_config.is_none()
        && view.target_namespace == chart.namespace
        && view.release_name == chart.release
}

fn running(helm_release: &Node) -> String {
    HelmReleaseView::of(helm_release)
        .installed
        .map_or(String::new(), |chart| format!(", with {chart}"))
}
