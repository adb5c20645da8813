//! Follows a kustomization without running kustomize, for the function and the commands that may
//! start no program.

use super::followed::{Followed, FollowedObject, MAX_BYTES, Unfollowed, apply_patch};
use crate::api::kustomization_file::{
    FileOrText, Generator, KustomizationFile, PatchEntry, is_remote, with_known_fields,
};
use crate::api::meta::stub;
use crate::api::patch::Failure;
use crate::api::selector::Target;
use crate::diagnostic::{Code, Diagnostic};
use crate::krm::{ObjectExt, path};
use crate::yaml::{self, Node};

const MAX_DEPTH: usize = 32;
/// What reading a file counts for, besides its objects.
const FILE_BYTES: usize = 16 << 10;
/// The fields that are not followed: those that change objects, and those that add some.
const CHANGING_FIELDS: [&str; 2] = ["replacements", "transformers"];
const ADDING_FIELDS: [&str; 2] = ["helmCharts", "generators"];

/// Where a follower reads.
pub trait Files {
    /// The folder's kustomization, if it has one.
    fn kustomization(&self, folder: &str) -> Result<Option<Node>, Diagnostic>;
    /// `None` if there is no such file.
    fn objects(&self, file: &str) -> Result<Option<Vec<Node>>, Diagnostic>;
    fn text(&self, file: &str) -> Result<String, Diagnostic>;
}

pub struct Follower<'f> {
    files: &'f dyn Files,
    is_wanted: fn(&Node) -> bool,
    bytes_read: usize,
    found: Followed,
}

impl Follower<'_> {
    /// The wanted objects of `folder` if it had this kustomization. Generated names have no hash.
    pub fn run(
        files: &dyn Files,
        folder: &str,
        kustomization: &Node,
        is_wanted: fn(&Node) -> bool,
    ) -> Result<Followed, Diagnostic> {
        Follower::change(files, folder, kustomization, is_wanted, Vec::new())
    }

    /// The same for a kustomization that starts with `objects`, as a component does.
    pub(super) fn change(
        files: &dyn Files,
        folder: &str,
        kustomization: &Node,
        is_wanted: fn(&Node) -> bool,
        objects: Vec<FollowedObject>,
    ) -> Result<Followed, Diagnostic> {
        let mut follower = Follower { files, is_wanted, bytes_read: 0, found: Followed::default() };
        let objects = follower.build(folder, kustomization, objects, 0)?;
        Ok(Followed { objects, ..follower.found })
    }

    fn build(
        &mut self,
        folder: &str,
        object: &Node,
        mut objects: Vec<FollowedObject>,
        depth: usize,
    ) -> Result<Vec<FollowedObject>, Diagnostic> {
        if depth == MAX_DEPTH {
            return Err(broken(folder, "this folder includes itself", "remove the cycle"));
        }
        self.count(object.measure().0, folder)?;
        let object = &with_known_fields(object).map_err(|field| {
            broken(
                folder,
                &format!(
                    "its kustomization has the unknown field `{field}`, which kustomize refuses"
                ),
                "check its spelling",
            )
        })?;
        let kustomization = KustomizationFile::of(object);
        self.note_unfollowed(object, &kustomization, folder);

        for entry in kustomization.resources.iter().filter(|entry| !is_remote(entry)) {
            let resource = path::join(folder, entry);
            if let Some(all) = self.read(&resource)? {
                let wanted = all.into_iter().flat_map(entries_of).filter(self.is_wanted);
                objects.extend(wanted.map(|object| FollowedObject::new(object, &resource)));
            } else if let Some(inner) = self.kustomization(folder, entry)? {
                objects.extend(self.build(&resource, &inner, Vec::new(), depth + 1)?);
            }
        }
        for generator in
            kustomization.generators.iter().filter(|each| each.identity.kind == "ConfigMap")
        {
            self.generate(&mut objects, generator, folder)?;
        }
        for entry in kustomization.components.iter().filter(|entry| !is_remote(entry)) {
            if let Some(inner) = self.kustomization(folder, entry)? {
                objects = self.build(&path::join(folder, entry), &inner, objects, depth + 1)?;
            }
        }
        for patch in &kustomization.patches {
            self.patch(&mut objects, patch, folder)?;
        }
        let doubt = doubt_of(object, folder);
        for each in &mut objects {
            each.rename(&kustomization);
            each.doubt = each.doubt.take().or(doubt.clone());
        }
        Ok(objects)
    }

    fn read(&mut self, file: &str) -> Result<Option<Vec<Node>>, Diagnostic> {
        let Some(objects) = self.files.objects(file)? else { return Ok(None) };
        self.found.files.insert(file.to_owned());
        self.count(objects.iter().map(|object| object.measure().0).sum(), file)?;
        Ok(Some(objects))
    }

    /// That of an `entry` of the kustomization in `folder`.
    fn kustomization(&mut self, folder: &str, entry: &str) -> Result<Option<Node>, Diagnostic> {
        let found = self.files.kustomization(&path::join(folder, entry))?;
        if found.is_none() {
            self.found.missing.push(path::join(folder, entry));
        }
        Ok(found)
    }

    fn note_unfollowed(&mut self, object: &Node, kustomization: &KustomizationFile, folder: &str) {
        let fields = CHANGING_FIELDS.into_iter().chain(ADDING_FIELDS);
        let used = fields.filter(|field| !object[field].items().is_empty());
        let mut parts: Vec<String> = used.map(|field| format!("`{field}`")).collect();
        if kustomization.entries().chain(kustomization.inputs()).any(is_remote) {
            parts.push("the remote entries".to_owned());
        }
        if !parts.is_empty() {
            self.found
                .unfollowed
                .push(Unfollowed { folder: folder.to_owned(), parts: parts.join(" and ") });
        }
    }

    fn generate(
        &mut self,
        objects: &mut Vec<FollowedObject>,
        generator: &Generator,
        folder: &str,
    ) -> Result<(), Diagnostic> {
        let mut data = Node::Map(Vec::new());
        for input in &generator.inputs {
            let file = path::join(folder, &input.file);
            let text = self.files.text(&file)?;
            self.count(text.len(), folder)?;
            self.found.files.insert(file);
            match &input.key {
                Some(key) => data.set(key.clone(), text),
                None => {
                    let lines =
                        text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
                    data.merge(&Node::pairs(lines.filter_map(|line| line.split_once('='))));
                }
            }
        }
        for (key, value) in generator.literals.iter().filter_map(|literal| literal.split_once('='))
        {
            let unquoted = ['"', '\'']
                .iter()
                .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
            data.set(key.to_owned(), unquoted.unwrap_or(value));
        }

        let identity = &generator.identity;
        match objects.iter_mut().find(|each| !generator.creates_object && each.is(identity)) {
            Some(base) if generator.merges => base.object.entry("data").merge(&data),
            Some(base) => base.object.set("data", data),
            None => {
                let mut object = stub("v1", "ConfigMap", &identity.namespace, &identity.name);
                object.set("data", data);
                objects.push(FollowedObject::new(object, folder));
            }
        }
        Ok(())
    }

    fn patch(
        &mut self,
        objects: &mut Vec<FollowedObject>,
        entry: &PatchEntry,
        folder: &str,
    ) -> Result<(), Diagnostic> {
        let invalid = |cause: &str| broken(folder, &format!("in a patch, {cause}"), "fix it");
        let patches = match &entry.source {
            FileOrText::Text(text) => parse_objects(text, folder)?,
            FileOrText::File(file) if is_remote(file) => Vec::new(),
            FileOrText::File(file) => self
                .read(&path::join(folder, file))?
                .ok_or_else(|| invalid(&format!("the file {file} cannot be read")))?,
        };
        let target = entry.target.is_map().then(|| Target::parse(&entry.target)).transpose();
        let target =
            target.map_err(|field| invalid(&format!("the target's `{field}` is invalid")))?;
        for patch in patches {
            let bytes = match apply_patch(objects, patch, target.as_ref()) {
                Ok(bytes) => bytes,
                Err(Failure::TooLarge) => MAX_BYTES,
                Err(Failure::Operation(cause)) => return Err(invalid(&cause)),
            };
            self.count(bytes, folder)?;
        }
        Ok(())
    }

    fn count(&mut self, bytes: usize, place: &str) -> Result<(), Diagnostic> {
        self.bytes_read += FILE_BYTES + bytes;
        if self.bytes_read <= MAX_BYTES {
            return Ok(());
        }
        let cause = "with all that they include, the kustomizations are past the limit of 16,384 files or 256 MiB";
        Err(Diagnostic::new(Code::TOO_LARGE, cause, "include each base less often").in_file(place))
    }
}

/// The documents of `text`, which is in `file`.
pub fn parse_objects(text: &str, file: &str) -> Result<Vec<Node>, Diagnostic> {
    let documents = yaml::documents(text).map_err(|error| {
        Diagnostic::new(Code::INVALID_YAML, format!("invalid YAML: {error}"), "fix it")
            .in_file(file)
    })?;
    Ok(documents.into_iter().map(|(_, object)| object).collect())
}

fn doubt_of(kustomization: &Node, folder: &str) -> Option<Diagnostic> {
    let field = CHANGING_FIELDS.iter().find(|field| !kustomization[field].items().is_empty())?;
    let cause =
        format!("this folder's kustomization has `{field}`, which only kustomize can follow");
    let remedy = "use `patches` there, or write what is needed into the config";
    Some(Diagnostic::new(Code::UNSUPPORTED, cause, remedy).in_file(folder))
}

fn broken(folder: &str, cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::new(Code::BROKEN_FOLDER, cause, remedy).in_file(folder)
}

fn entries_of(object: Node) -> Vec<Node> {
    if object.kind().ends_with("List") && object.get("items").is_some() {
        object["items"].items().to_vec()
    } else {
        vec![object]
    }
}
