//! The rules for URLs. None may carry a credential.

use url::Url;

use super::checked::{Flaw, flaw};
use super::rules::line;

/// `host` and the rest, if `text` is in the scp style `user@host:org/repo.git`.
fn scp_parts(text: &str) -> Option<(&str, &str)> {
    let (host, path) = text.split_once(':')?;
    (!text.contains("://") && host.contains('@') && !host.contains('/')).then_some((host, path))
}

/// Checks a URL of one of `schemes`; `remedy` shows the right form.
fn check(text: &str, schemes: &[&str], remedy: &'static str) -> Result<String, Flaw> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let scheme = scheme.to_ascii_lowercase();
    // Looked for in the raw text: a password with `/` or `#` in it misleads a URL parser.
    let user = rest.split_once('@').map(|(user, _)| user);
    let has_login = user.is_some_and(|user| match user.split_once('/') {
        Some((host, _)) => {
            host.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err())
        }
        None => user.contains(':') || (scheme != "ssh" && !scheme.is_empty()),
    });
    if has_login || rest.contains('?') {
        return flaw(
            "this URL carries a password, a user name or a query, any of which may be a secret",
            "take it out, and name a Secret with `auth: {copy: NAME}` or `auth: {seal: NAME}`",
        );
    }
    let normal = format!("{scheme}://{rest}");
    let has_host = Url::parse(&line(text).map(|_| normal.replace("{cluster}", "cluster"))?)
        .is_ok_and(|url| url.host_str().is_some_and(|host| !host.is_empty()));
    if !schemes.contains(&scheme.as_str())
        || !has_host
        || rest.starts_with('/')
        || rest.contains([' ', '#', '\\'])
    {
        return flaw("this is no URL of the kind that is needed here", remedy);
    }
    Ok(normal)
}

/// Flux takes neither `git@host:org/repo.git` nor that with `ssh://` before it.
pub fn git(text: &str) -> Result<String, Flaw> {
    let has_port =
        |path: &str| path.split('/').next().is_some_and(|port| port.parse::<u16>().is_ok());
    let scp = match text.strip_prefix("ssh://") {
        Some(rest) => scp_parts(rest).filter(|(_, path)| !has_port(path)),
        None => scp_parts(text),
    };
    let text = match scp {
        Some((host, path)) => format!("ssh://{host}/{}", path.trim_start_matches('/')),
        None => text.to_owned(),
    };
    let remedy = "write it like `https://host/org/repo.git` or `ssh://git@host/org/repo.git`";
    let url = check(&text, &["https", "http", "ssh"], remedy)?;
    let is_github_page = url.starts_with("https://github.com/")
        && matches!(url.split('/').nth(5), Some("tree" | "blob"));
    if is_github_page || url.contains("/-/") {
        return flaw(
            "this is the address of a web page",
            "use the clone URL, with `branch` and `path` beside it",
        );
    }
    Ok(url)
}

pub fn oci(text: &str) -> Result<String, Flaw> {
    let remedy = "write it like `oci://registry.example.com/fluxcd/flux-manifests`, without a tag";
    let url = check(text.trim_end_matches('/'), &["oci"], remedy)?;
    match url["oci://".len()..].split_once('/') {
        Some((_, path)) if !path.contains([':', '@']) => Ok(url),
        _ => flaw("this URL has no repository, or has a tag", remedy),
    }
}

pub fn registry(text: &str) -> Result<String, Flaw> {
    let text = text.trim_end_matches('/');
    let remedy = "write it like `registry.example.com/fluxcd`, without a scheme";
    if text.contains("://") {
        return flaw("an image name has no scheme", remedy);
    }
    check(&format!("oci://{text}"), &["oci"], remedy).map(|_| text.to_owned())
}

/// Argo CD takes scp-style Git URLs, and OCI registries without a scheme, as they are.
pub fn repository(text: &str) -> Result<String, Flaw> {
    let remedy = "write it like `https://host/charts`, `git@host:org/repo.git` or `host/org`";
    match scp_parts(text) {
        Some(_) => git(text).map(|_| text.to_owned()),
        None if text.contains("://") => check(text, &["https", "http", "ssh", "oci"], remedy),
        None => registry(text),
    }
}

pub fn server(text: &str) -> Result<String, Flaw> {
    check(text, &["https"], "write it like `https://host:6443`")
}
