//! `secret edit NAME_OR_FILE`: lets the user edit a sealed Secret in clear, and renders.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context as _, Result, anyhow, ensure};

use super::kubeconfig::{self, Server};
use super::readers::{Around, Readers};
use super::source::Source;
use super::store::{Report, Stored};
use super::survey::{Survey, top_of};
use crate::api::sops::CIPHERTEXT_PREFIX;
use crate::diagnostic::{Code, has_error};
use crate::krm::ObjectExt;
use crate::layout::annotation;
use crate::ops::Context;
use crate::secrets::{self, Audience, Draft, Keyring};
use crate::tools::{Editor, Sops};
use crate::workspace::{path_between, text};
use crate::yaml::{self, Node};

const HEADER: &str = "# It is sealed again when you close the editor. Comments are dropped.\n";
const ERROR_PREFIX: &str = "# Not saved: ";

pub struct EditOptions {
    /// The name of a secret source, or a file.
    pub secret: String,
    pub dir: Option<PathBuf>,
    /// Whether the editor opens again after a mistake.
    pub is_interactive: bool,
}

pub fn edit(options: &EditOptions, context: &Context) -> Result<Report> {
    let given = Path::new(&options.secret);
    if given.is_file() {
        return edit_file(given, options, context);
    }
    ensure!(!options.secret.contains('/'), "there is no file {}", options.secret);
    let dir = options.dir.as_deref().unwrap_or(Path::new("."));
    let survey = Survey::of(dir, context, |planned| Source::in_package(&options.secret, &planned))?;
    if survey.is_blocked() {
        return Ok(Report::of(survey.errors));
    }
    let has_it = survey.packages.iter().any(|source| source.stored.is_some());
    ensure!(
        has_it,
        "there is no file and no Secret with this name; create it with `bootstrap-cluster secret set NAME KEY`"
    );
    let source = Source::choose(&options.secret, survey.packages)?;
    match (source.read(dir)?, &source.stored) {
        (Some(stored), _) => edit_file(&stored.shown, options, context),
        (None, secret) => {
            let draft = open(&secret.clone().unwrap_or_default(), &context.keyring_with_command())?;
            edit_draft(&draft, source.servers.as_deref(), options, |edited| {
                let now = Survey::of(dir, context, |planned| {
                    Source::in_package(&options.secret, &planned)
                })?;
                ensure!(
                    now.packages.iter().any(|each| each.stored == source.stored),
                    "the Secret has changed in the meantime; run this again"
                );
                source.store_in_config(edited, dir, context)
            })
        }
    }
}

fn edit_file(shown: &Path, options: &EditOptions, context: &Context) -> Result<Report> {
    let file = shown.canonicalize().with_context(|| format!("cannot open {}", shown.display()))?;
    let stored = Stored::read(file, shown.to_owned())?;
    let old = stored.text.as_deref().unwrap_or_default();
    let secret = yaml::parse(old).unwrap_or_default();
    ensure!(
        secret.annotation(annotation::ID).is_none(),
        "this file is generated; edit the secret source that it comes from"
    );
    ensure!(
        old.contains(CIPHERTEXT_PREFIX),
        "this file is not sealed; edit it, and run `bootstrap-cluster secret seal` on it"
    );

    let dir = options.dir.clone().unwrap_or_else(|| top_of(&stored.file));
    let survey = Survey::of(&dir, context, |planned| Readers::in_package(&stored.file, &planned))?;
    if survey.is_blocked() {
        return Ok(Report::of(survey.errors));
    }
    let readers = Readers::of_all(survey.packages);
    ensure!(
        readers.pending.is_empty(),
        "a cluster that syncs this file is about to get a new key; run `bootstrap-cluster rekey` first"
    );
    let mut keyring = context.keyring_with_command();
    for key in &readers.cluster_keys {
        keyring.add(&secrets::private_keys_in(key, &keyring));
    }
    let store = |text: String, keyring: &Keyring| match &readers.package {
        // Nothing that is generated follows from any other file.
        Some(Around { folder, .. }) if readers.is_secret_source => {
            let dir = path_between(&Path::new(".").canonicalize()?, folder);
            stored.render(text, folder, Path::new(&dir), keyring, context)
        }
        _ => stored
            .replace(&text)
            .map(|()| Report { sealed: Some(shown.to_owned()), ..Report::default() }),
    };

    if !Draft::can_replace(old) {
        let text = edit_with_sops(&stored, &keyring)?;
        return if text == old { Ok(Report::default()) } else { store(text, &keyring) };
    }
    let recipients = Vec::from_iter(secrets::recipients(&secret).into_iter().map(str::to_owned));
    let audience = Audience {
        recipients: &recipients,
        is_secret_source: secret.annotation(annotation::SEALED).is_some(),
    };
    edit_draft(
        &open(&secret, &keyring)?,
        readers.servers.as_deref(),
        options,
        |edited| match edited.seal(
            &shown.to_string_lossy(),
            &audience,
            &mut keyring,
            SystemTime::now(),
        ) {
            Ok(text) => store(text, &keyring),
            Err(error) => Ok(Report::of(vec![error])),
        },
    )
}

fn open(secret: &Node, keyring: &Keyring) -> Result<Draft> {
    Draft::open(secret, keyring).map_err(|reason| {
        anyhow!(
            "cannot decrypt it: {reason}; set SOPS_AGE_KEY_FILE to a key of `hub.recipients` [{}]",
            Code::NEEDS_PRIVATE_KEY.name
        )
    })
}

/// As with `kubectl edit`, a mistake opens the editor again, and closing it unchanged gives up.
fn edit_draft(
    draft: &Draft,
    servers: Option<&[Server]>,
    options: &EditOptions,
    mut store: impl FnMut(Draft) -> Result<Report>,
) -> Result<Report> {
    let editor = Editor::new(&format!("{}.yaml", draft.name()))?;
    let mut shown = format!("{HEADER}{}", draft.to_text());
    let mut report = Report::default();
    loop {
        editor.write(&shown)?;
        editor.open()?;
        let text = text::read_file(editor.file())?;

        if text == shown {
            return Ok(report);
        }
        report = match draft.edited(&text) {
            Ok(edited) if edited.to_text() == draft.to_text() => Report::default(),
            Ok(mut edited) => {
                match servers.map_or(Ok(()), |servers| kubeconfig::accept(&mut edited, servers)) {
                    Ok(()) => store(edited)?,
                    Err(error) => Report::of(vec![error]),
                }
            }
            Err(error) => Report::of(vec![error]),
        };
        if !options.is_interactive || !has_error(&report.render.diagnostics) {
            return Ok(report);
        }
        // At the end, so that the numbers of the lines still hold.
        shown = text.split_inclusive('\n').filter(|line| !line.starts_with(ERROR_PREFIX)).collect();
        for error in report.render.diagnostics.iter().filter(|each| each.is_error()) {
            shown += &format!("{ERROR_PREFIX}{}\n", error.message());
        }
    }
}

/// sops works on a copy, so that the render can still refuse the result.
fn edit_with_sops(stored: &Stored, keyring: &Keyring) -> Result<String> {
    let old = stored.text.as_deref().unwrap_or_default();
    let editor = Editor::new(&stored.file.file_name().unwrap_or_default().to_string_lossy())?;
    editor.write(old)?;
    let named = Vec::from_iter(
        old.split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| word.starts_with("age1")),
    );
    let keys = keyring.private_keys_for(&named);
    Sops::new()?.edit(&editor, &Vec::from_iter(keys.iter().map(|key| key.expose())))?;
    text::read_file(editor.file())
}
