//! The rules for URLs. None may contain a credential.

use fluent_uri::IriRef;

use super::rules::{Checked, invalid, line};

/// `host` and the rest, if `text` is in the scp style `user@host:org/repo.git`.
fn scp_parts(text: &str) -> Option<(&str, &str)> {
    let (host, path) = text.split_once(':')?;
    (!text.contains("://") && host.contains('@') && !host.contains(['/', '[']))
        .then_some((host, path))
}

/// Only the part before the path is parsed, since Git servers allow more in a path than the RFC.
fn has_valid_host(after_scheme: &str) -> bool {
    let authority = after_scheme.split('/').next().unwrap_or_default();
    // Google Cloud's SSH user names are e-mail addresses.
    let authority = format!("//{}", authority.rsplit('@').next().unwrap_or_default());
    let parsed = IriRef::parse(authority.as_str()).ok().and_then(|url| url.authority());
    let is_host = |host: &str| !host.is_empty() && !host.contains("%20");
    parsed.is_some_and(|authority| is_host(authority.host()) && authority.port_to_u16().is_ok())
}

/// Checks a URL with one of `schemes`. `cause` and `remedy` are for one that is malformed.
fn check(text: &str, schemes: &[&str], cause: &'static str, remedy: &'static str) -> Checked {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    let scheme = scheme.to_ascii_lowercase();
    // Looked for in the raw text: a password with `/` or `#` in it misleads a URL parser.
    let user = rest.split_once('@').map(|(user, _)| user);
    let has_login = user.is_some_and(|user| match user.split_once('/') {
        Some((host, _)) => {
            host.split_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err())
        }
        None => user.contains(':') || is_token(user) || (scheme != "ssh" && !scheme.is_empty()),
    });
    if has_login || rest.contains('?') {
        return invalid(
            "the URL contains a password, a query or what may be a token, which must not be committed",
            "remove it, and name a Secret with `auth: {copy: NAME}` or `auth: {seal: NAME}`",
        );
    }
    let normal = format!("{scheme}://{rest}");
    line(text)?;
    if !schemes.contains(&scheme.as_str())
        || !has_valid_host(rest)
        || rest.contains([' ', '#', '\\'])
    {
        return invalid(cause, remedy);
    }
    Ok(normal)
}

/// Some SSH user names are long, such as the key ids of AWS CodeCommit, so this test is narrow.
fn is_token(user: &str) -> bool {
    const PREFIXES: [&str; 9] =
        ["ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "ATBB", "ATCTT", "ATATT"];
    let is_email = user.contains("%40");
    PREFIXES.iter().any(|prefix| user.starts_with(prefix)) || (user.len() >= 32 && !is_email)
}

/// Removes the user name that the HTTP clone URLs of Azure DevOps and Bitbucket have, since the
/// credentials come from a Secret. One that looks like a token stays, so that it is reported.
fn without_user_name(text: &str) -> String {
    let parts =
        text.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.split_once('@')?)));
    let Some((scheme, (user, rest))) =
        parts.filter(|(scheme, _)| scheme.to_ascii_lowercase().starts_with("http"))
    else {
        return text.to_owned();
    };
    // Elsewhere a user name is rare, so anything that could be a token counts as one.
    let is_usual = user.contains("%40")
        || ["bitbucket", "/scm/", "/_git/"].iter().any(|sign| rest.contains(sign));
    let is_suspect = user.len() >= 26 || user.contains(|c: char| c.is_ascii_digit());
    let is_name = !user.contains([':', '/'])
        && (rest.split('/').any(|part| part == user)
            || !(is_token(user) || (is_suspect && !is_usual)));
    if is_name { format!("{scheme}://{rest}") } else { text.to_owned() }
}

/// Flux accepts neither `git@host:org/repo.git` nor that with `ssh://` before it.
pub fn git(text: &str) -> Checked {
    let has_port =
        |path: &str| path.split('/').next().is_some_and(|port| port.parse::<u16>().is_ok());
    let scp = match text.strip_prefix("ssh://") {
        Some(rest) => scp_parts(rest).filter(|(_, path)| !has_port(path)),
        None => scp_parts(text),
    };
    let text = match scp {
        Some((host, path)) => format!("ssh://{host}/{}", path.trim_start_matches('/')),
        None => without_user_name(text),
    };
    // Project names in Azure DevOps may contain spaces. Elsewhere a space is a mistake.
    let text = if text.contains("/_git/") { text.replace(' ', "%20") } else { text };
    let remedy = "write it like `https://host/org/repo.git` or `ssh://git@host/org/repo.git`";
    let url = check(&text, &["https", "http", "ssh"], "invalid Git URL", remedy)?;
    let is_github_page = url.starts_with("https://github.com/")
        && matches!(url.split('/').nth(5), Some("tree" | "blob"));
    if is_github_page || url.contains("/-/") {
        return invalid(
            "this is the address of a web page, not of a repository",
            "use the clone URL, and set `branch` and `path` separately",
        );
    }
    Ok(url)
}

pub fn oci(text: &str) -> Checked {
    let remedy = "write it like `oci://registry.example.com/fluxcd/flux-manifests`, without a tag";
    let url = check(text.trim_end_matches('/'), &["oci"], "invalid OCI URL", remedy)?;
    match url["oci://".len()..].split_once('/') {
        Some((_, path)) if !path.contains([':', '@']) => Ok(url),
        _ => invalid("the URL must name a repository and no tag", remedy),
    }
}

pub fn source(text: &str) -> Checked {
    if text.to_ascii_lowercase().starts_with("oci://") { oci(text) } else { git(text) }
}

pub fn proxy(text: &str) -> Checked {
    check(
        text,
        &["http", "https", "socks5"],
        "invalid proxy address",
        "write it like `http://proxy:3128`",
    )
}

pub fn charts(text: &str) -> Checked {
    let remedy = "write it like `https://host/charts` or `oci://host/charts`";
    check(text, &["https", "http", "oci"], "invalid Helm repository URL", remedy)
}

pub fn registry(text: &str) -> Checked {
    let text = text.trim_end_matches('/');
    let remedy = "write it like `registry.example.com/fluxcd`, without a scheme";
    if text.contains("://") {
        return invalid("a registry must not have a scheme", remedy);
    }
    check(&format!("oci://{text}"), &["oci"], "invalid registry", remedy).map(|_| text.to_owned())
}

/// Argo CD accepts scp-style Git URLs, and OCI registries without a scheme, as they are.
pub fn repository(text: &str) -> Checked {
    let remedy = "write it like `https://host/charts`, `git@host:org/repo.git` or `host/org`";
    match scp_parts(text) {
        Some(_) => git(text).map(|_| text.to_owned()),
        None if text.contains("://") => check(
            &without_user_name(text),
            &["https", "http", "ssh", "oci"],
            "invalid repository URL",
            remedy,
        ),
        None => registry(text),
    }
}

pub fn server(text: &str) -> Checked {
    check(text, &["https"], "invalid API server URL", "write it like `https://host:6443`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_urls_are_written_as_flux_accepts_them() {
        for (typed, expected) in [
            ("git@example.com:org/repo.git", "ssh://git@example.com/org/repo.git"),
            ("ssh://git@example.com:org/repo.git", "ssh://git@example.com/org/repo.git"),
            ("ssh://git@example.com:2222/repo", "ssh://git@example.com:2222/repo"),
            ("HTTPS://[::1]:8443/~org/a|b", "https://[::1]:8443/~org/a|b"),
            (
                "https://acme@dev.azure.com/acme/My Project/_git/a",
                "https://dev.azure.com/acme/My%20Project/_git/a",
            ),
            ("https://jdoe@bitbucket.org/acme/a.git", "https://bitbucket.org/acme/a.git"),
            (
                "ssh://me@example.com@source.example.com:2022/p/a",
                "ssh://me@example.com@source.example.com:2022/p/a",
            ),
            ("ssh://git@[::1]:2222/org/a", "ssh://git@[::1]:2222/org/a"),
            ("https://firstname.lastname2024@bitbucket.org/a/b", "https://bitbucket.org/a/b"),
            ("https://me2%40example.com@git.example.com/a", "https://git.example.com/a"),
            ("https://example.com/a@b", "https://example.com/a@b"),
            ("https://bücher.example/repo", "https://bücher.example/repo"),
        ] {
            assert_eq!(git(typed).unwrap(), expected);
        }
    }

    #[test]
    fn a_url_needs_a_host_and_a_valid_port() {
        for typed in [
            "https:///a",
            "https://:443/a",
            "https://a:99999/b",
            "https://[a/b",
            "https://<host>/a",
        ] {
            assert_eq!(git(typed).unwrap_err().cause, "invalid Git URL", "{typed}");
        }
    }

    #[test]
    fn a_password_is_found_whatever_it_contains() {
        for login in ["bot:a", "bot:a/b#c", "ghp_0123456789abcdef"] {
            let problem = git(&format!("https://{login}@example.com/repo")).unwrap_err();
            assert!(problem.cause.contains("password"), "{login}");
        }
        for url in [
            "ssh://glpat-abc@example.com/a",
            "ghp_abc@example.com:a/b",
            "https://ATBBabc@bitbucket.org/a/b",
        ] {
            assert!(git(url).unwrap_err().cause.contains("token"), "{url}");
        }
    }
}
