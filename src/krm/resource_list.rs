//! Reads and writes the ResourceList around the items.

use std::borrow::Cow;

use super::annotation;
use super::changes::{Changes, Fate};
use super::finding::{Finding, has_error};
use super::item::{Header, Item};
use super::package::{Format, Host, Package};
use crate::yaml::{self, ListStyle, Node, map};

const API_VERSIONS: [&str; 3] =
    ["config.kubernetes.io/v1", "config.kubernetes.io/v1beta1", "config.kubernetes.io/v1alpha1"];
/// What Porch lets a function send back.
const PORCH_LIMIT: usize = 6 << 20;
const HOW_TO_RUN: &str = "run `bootstrap-cluster render DIR` on the config's folder, or \
    `kpt fn eval DIR --exec bootstrap-cluster --fn-config CONFIG`";

pub struct ResourceList<'a> {
    pub package: Package<'a>,
    pub function_config: Node,
    api_version: &'static str,
}

impl<'a> ResourceList<'a> {
    pub fn read(text: &'a str) -> Result<Self, Finding> {
        let mut split = yaml::split(text, "items", Header::of).map_err(|error| {
            let cause = format!("stdin is no valid ResourceList: {error}");
            Finding::error("", cause, "mend the input")
        })?;
        let api_version = check_envelope(&split.rest)?;
        if let Some(position) = split.entries.iter().position(|entry| !entry.value.is_krm) {
            return Err(Finding::error(
                format!("items[{position}]"),
                "this item has no apiVersion or no kind",
                "add them, or list its file in .krmignore; if the input was cut short, send it again",
            )
            .in_file(&split.entries[position].value.path));
        }
        let function_config = split.rest.remove("functionConfig").unwrap_or_default();
        let is_kustomize = annotation::get(&function_config, annotation::FUNCTION).is_some()
            && split.entries.iter().all(|entry| entry.value.path.is_empty());
        let host = if is_kustomize { Host::Kustomize } else { Host::Files };
        let items = split.entries.into_iter().map(Item).collect();
        let package = Package::new(items, host, Format::Entry(split.style));
        Ok(ResourceList { package, function_config, api_version })
    }

    /// What answers an input that could not be read.
    pub fn empty() -> Self {
        ResourceList {
            package: Package::new(Vec::new(), Host::Files, Format::Entry(ListStyle::Block(0))),
            function_config: Node::Null,
            api_version: API_VERSIONS[0],
        }
    }

    /// The output in pieces, most of which are slices of the input. It may add a finding.
    pub fn write<'o>(
        &'o self,
        changes: &'o Changes,
        findings: &mut Vec<Finding>,
    ) -> Vec<Cow<'o, str>> {
        let items = self.item_texts(changes);
        let size: usize = items.iter().map(|item| item.len()).sum();
        if size > PORCH_LIMIT && !has_error(findings) {
            findings.push(Finding::warning(
                "",
                "the output is larger than the 6 MiB that Porch allows a function",
                "for Porch, use one package a cluster: see docs/fleets.md",
            ));
        }
        // A refused config may hold what must not be repeated.
        let config = (!has_error(findings)).then(|| self.function_config.clone());
        let head = map! {"apiVersion" => self.api_version, "kind" => "ResourceList"};
        let results = Node::List(findings.iter().map(Finding::to_result).collect());
        let tail = map! {"functionConfig" => config, "results" => results};

        let mut pieces: Vec<Cow<'o, str>> = Vec::with_capacity(2 * items.len() + 2);
        if matches!(self.package.format, Format::Entry(ListStyle::Flow)) {
            let (head, tail) = (yaml::to_json(&head), yaml::to_json(&tail));
            pieces.push(format!("{}, \"items\": [", &head[..head.len() - 1]).into());
            for (position, item) in items.into_iter().enumerate() {
                pieces.extend([if position == 0 { "\n" } else { ",\n" }.into(), item]);
            }
            pieces.push(format!("\n], {}\n", &tail[1..]).into());
        } else {
            let opening = if items.is_empty() { "items: []\n" } else { "items:\n" };
            pieces.push((yaml::to_yaml(&head) + opening).into());
            pieces.extend(items);
            pieces.push(yaml::to_yaml(&tail).into());
        }
        pieces
    }

    fn item_texts<'o>(&'o self, changes: &'o Changes) -> Vec<Cow<'o, str>> {
        let mut texts = Vec::with_capacity(changes.fates.len() + changes.added.len());
        let mut is_verbatim = Vec::with_capacity(changes.fates.len());
        for (item, fate) in self.package.items.iter().zip(&changes.fates) {
            // An alias whose anchor does not reach the output has to be written out.
            let has_its_anchors = (item.0.borrows_from.iter())
                .all(|lender| lender.is_some_and(|position| is_verbatim[position]));
            is_verbatim.push(has_its_anchors && matches!(fate, Fate::Keep));
            match fate {
                Fate::Keep if has_its_anchors => texts.push(item.0.text.into()),
                Fate::Keep => texts.push(self.package.emit(&item.object(), &item.path).into()),
                Fate::Replace(new) => texts.push(new.text.as_str().into()),
                Fate::Drop => {}
            }
        }
        texts.extend(changes.added.iter().map(|new| Cow::from(&new.text)));
        texts
    }
}

fn check_envelope(envelope: &Node) -> Result<&'static str, Finding> {
    let cause = match envelope["kind"].text() {
        "ResourceList" => None,
        "ClusterBootstrap" | "ConfigMap" => Some("stdin holds a config, not a ResourceList"),
        _ if envelope.is_null() => Some("stdin is empty"),
        _ => Some("stdin holds no ResourceList"),
    };
    if let Some(cause) = cause {
        return Err(Finding::error("", cause, HOW_TO_RUN));
    }
    if !envelope["items"].is_null() {
        return Err(Finding::error("items", "this is no list", "send the resources as a list"));
    }
    let known = API_VERSIONS.into_iter().find(|known| *known == envelope["apiVersion"].text());
    known.ok_or_else(|| {
        let remedy = format!("send {}", API_VERSIONS[0]);
        Finding::error("apiVersion", "this version of ResourceList is unknown", remedy)
    })
}
