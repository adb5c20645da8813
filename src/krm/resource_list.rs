//! Reads and writes the ResourceList around the items.

use std::borrow::Cow;

use serde::Serialize;

use super::changes::{Change, Changes};
use super::format::Format;
use super::host::Host;
use super::item::{Header, Item, Summary, summarize};
use super::object::ObjectExt;
use super::{annotation, path};
use crate::diagnostic::{Code, Diagnostic, FieldPath, ResourceRef, has_error};
use crate::yaml::{self, ListStyle, Node};

const KIND: &str = "ResourceList";
/// Porch renders a package in memory, at this path.
const PORCH_ROOT: &str = "/";
const API_VERSIONS: [&str; 3] =
    ["config.kubernetes.io/v1", "config.kubernetes.io/v1beta1", "config.kubernetes.io/v1alpha1"];

pub enum InputError {
    Empty,
    /// The input is an object of this other kind.
    OtherKind(String),
    Invalid(Diagnostic),
}

impl From<Diagnostic> for InputError {
    fn from(error: Diagnostic) -> Self {
        InputError::Invalid(error)
    }
}

/// A ResourceList without its items.
pub struct Envelope {
    pub function_config: Node,
    pub host: Host,
    /// Whether kpt's selectors have decided which items the function gets.
    pub is_filtered: bool,
    /// Whether a Kptfile's pipeline runs the function, as opposed to `kpt fn eval`.
    pub is_pipeline: bool,
    style: ListStyle,
    api_version: &'static str,
}

/// The answer to an input that could not be read.
impl Default for Envelope {
    fn default() -> Self {
        Envelope {
            function_config: Node::Null,
            host: Host::FILES,
            is_filtered: false,
            is_pipeline: false,
            style: ListStyle::Block(0),
            api_version: API_VERSIONS[0],
        }
    }
}

impl Envelope {
    pub fn read<S: Summary>(text: &str) -> Result<(Envelope, Vec<Item<'_, S>>), InputError> {
        let summarize = |object: &Node| summarize(object, Header::of(object));
        let mut split = yaml::split(text, "items", summarize).map_err(|error| {
            Diagnostic::new(
                Code::INVALID_INPUT,
                format!("invalid ResourceList on stdin: {error}"),
                "fix the input",
            )
        })?;
        let api_version = check_envelope(&split.rest)?;
        let mut items: Vec<Item<'_, S>> = split.entries.into_iter().map(Item::in_list).collect();
        if let Some(position) = items.iter().position(|item| !item.is_krm) {
            let error = Diagnostic::new(
                Code::INVALID_MANIFEST,
                "this item has no apiVersion or no kind",
                "add them, or list its file in .krmignore; if the input was cut short, send it again",
            );
            let field = FieldPath::from("items").index(position);
            return Err(error.at(field).in_file(&items[position].path).into());
        }
        let function_config = split.rest.remove("functionConfig").unwrap_or_default();
        let is_kustomize = function_config.annotation(annotation::FUNCTION).is_some()
            && items.iter().all(|item| item.path.is_empty());
        let host = if is_kustomize {
            Host::KUSTOMIZE
        } else if items.iter().any(|item| item.package_path == PORCH_ROOT) {
            Host::PORCH
        } else {
            Host::FILES
        };
        let is_pipeline = items.iter().any(|item| !item.package_path.is_empty());
        // Without selectors, `kpt fn render` sends at least the Kptfile.
        let is_render = function_config.annotation(annotation::PACKAGE_PATH).is_some();
        let is_filtered =
            (is_render && items.is_empty()) || items.iter().any(|item| item.is_selected);
        make_paths_relative_to_root(&mut items);
        Ok((
            Envelope {
                function_config,
                host,
                is_filtered,
                is_pipeline,
                style: split.style,
                api_version,
            },
            items,
        ))
    }

    pub fn format(&self) -> Format {
        Format::Entry(self.style)
    }

    /// The text of each output item. Most are slices of the input.
    pub fn apply<'o, S, T: AsRef<str>>(
        &self,
        items: &'o [Item<'_, S>],
        changes: &'o Changes<T>,
    ) -> Vec<Cow<'o, str>> {
        let mut texts = Vec::new();
        let mut is_verbatim = Vec::new();
        for (item, change) in items.iter().zip(&changes.existing) {
            // An alias whose anchor does not reach the output has to be expanded.
            let has_its_anchors = (item.anchor_owners.iter())
                .all(|owner| owner.is_some_and(|position| is_verbatim[position]));
            is_verbatim.push(has_its_anchors && matches!(change, Change::Keep));
            match change {
                Change::Keep if has_its_anchors => texts.push(item.text.into()),
                Change::Keep => texts.push(self.format().emit(&item.object(), &item.path).into()),
                Change::Replace(new) => texts.push((**new).as_ref().into()),
                Change::Remove => {}
            }
        }
        texts.extend(changes.added.iter().map(|new| Cow::from(new.as_ref())));
        texts
    }

    /// The output, in pieces to be written one after another.
    pub fn write<'o>(&self, items: Vec<Cow<'o, str>>, results: &[Diagnostic]) -> Vec<Cow<'o, str>> {
        let head = Node::pairs([("apiVersion", self.api_version), ("kind", KIND)]);
        let tail = Node::of(&Tail {
            // An invalid config may contain a secret, so it is not repeated.
            function_config: (!has_error(results)).then_some(&self.function_config),
            results: results.iter().map(FunctionResult::from).collect(),
        });
        let mut pieces: Vec<Cow<'o, str>> = Vec::new();
        if self.style == ListStyle::Flow {
            let head = yaml::to_json(&head);
            let tail = yaml::to_json(&tail);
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
}

fn check_envelope(envelope: &Node) -> Result<&'static str, InputError> {
    match envelope.kind() {
        KIND => {}
        _ if envelope.is_null() => return Err(InputError::Empty),
        other => return Err(InputError::OtherKind(other.to_owned())),
    }
    if !envelope["items"].is_null() {
        let error =
            Diagnostic::new(Code::INVALID_INPUT, "must be a list", "send the resources as a list");
        return Err(error.at("items").into());
    }
    let known = API_VERSIONS.into_iter().find(|known| *known == envelope.api_version());
    known.ok_or_else(|| {
        let remedy = format!("send {}", API_VERSIONS[0]);
        Diagnostic::new(Code::INVALID_INPUT, "unknown ResourceList version", remedy)
            .at("apiVersion")
            .into()
    })
}

/// Under `kpt fn render`, the paths of a subpackage's items are relative to the subpackage.
fn make_paths_relative_to_root<S>(items: &mut [Item<'_, S>]) {
    let folders = items.iter().map(|item| item.package_path.as_str());
    let Some(root) = folders.filter(|folder| !folder.is_empty()).min_by_key(|folder| folder.len())
    else {
        return;
    };
    let root = root.trim_end_matches('/').to_owned();
    for header in items.iter_mut().map(|item| &mut item.header) {
        let package = std::mem::take(&mut header.package_path);
        if let Some(subpackage) = path::below(&package, &root) {
            header.path = path::join(subpackage, &header.path);
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tail<'a> {
    function_config: Option<&'a Node>,
    results: Vec<FunctionResult<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionResult<'a> {
    message: String,
    severity: &'static str,
    resource_ref: Option<&'a ResourceRef>,
    field: Option<PathRef>,
    file: Option<PathRef>,
    tags: Option<Tags>,
}

#[derive(Serialize)]
struct Tags {
    code: &'static str,
}

#[derive(Serialize)]
struct PathRef {
    path: String,
}

impl<'a> From<&'a Diagnostic> for FunctionResult<'a> {
    fn from(diagnostic: &'a Diagnostic) -> Self {
        let field = &diagnostic.field;
        FunctionResult {
            message: diagnostic.message(),
            severity: diagnostic.severity().label(),
            resource_ref: diagnostic.resource.as_ref(),
            field: (!field.is_empty()).then(|| PathRef { path: field.to_string() }),
            file: diagnostic.file.clone().map(|path| PathRef { path }),
            tags: diagnostic.code.map(|code| Tags { code: code.name }),
        }
    }
}
