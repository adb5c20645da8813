//! The rule that no credentials cross a network unencrypted.

use core::net::IpAddr;

use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::plan::Contribution;

/// Credentials would cross a network unencrypted. Can be allowed.
const PLAIN_HTTP: Code = Code::error("plain-http");

/// Names that resolve only to the machine itself, or to a Service or pod of the cluster.
const LOCAL_DOMAINS: [&str; 3] = [".localhost", ".svc", ".cluster.local"];

/// Reports the `url` at `field`, which gets credentials, if they would travel unencrypted.
pub fn check(url: &str, field: FieldPath, contribution: &mut Contribution) {
    let Some(origin) = exposed_origin(url) else { return };
    let error = Diagnostic::new(
        PLAIN_HTTP,
        format!("the credentials would be sent to {origin} unencrypted"),
        "use `https://`",
    );
    contribution.diagnostics.push(error.at(field).unless_allowed(origin));
}

/// Whether the cluster's plan has that error for the server of `url` already.
pub fn is_reported(url: &str, contribution: &Contribution) -> bool {
    let origin = exposed_origin(url);
    let mut errors = contribution.diagnostics.iter().filter(|error| error.code == Some(PLAIN_HTTP));
    errors.any(|error| error.allowance == origin)
}

/// The scheme, host and port of a URL that is reached without encryption over a network.
fn exposed_origin(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    // A SOCKS proxy gets its login in clear too.
    if !["http", "socks5"].contains(&scheme) {
        return None;
    }
    let authority = rest.split('/').next()?.to_lowercase();
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next()?,
        None => authority.split(':').next()?,
    };
    if is_local(host.trim_end_matches('.')) {
        return None;
    }
    Some(format!("{scheme}://{authority}"))
}

fn is_local(host: &str) -> bool {
    host == "localhost"
        || LOCAL_DOMAINS.iter().any(|domain| host.ends_with(domain))
        || host.parse::<IpAddr>().is_ok_and(|address| address.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::exposed_origin;

    #[test]
    fn only_loopback_and_the_clusters_own_names_are_local() {
        for url in [
            "https://git.example.com/a",
            "http://localhost:3000/a",
            "http://127.8.0.1/a",
            "http://[::1]:3000/a",
            "http://gitea.git.svc:3000/a",
            "http://Gitea.git.svc.cluster.local./a",
        ] {
            assert_eq!(exposed_origin(url), None, "{url}");
        }
        for (url, origin) in [
            ("http://Git.example.com:3000/a.svc", "http://git.example.com:3000"),
            ("http://git.svc.example.com/a", "http://git.svc.example.com"),
            ("http://127.0.0.1.example.com", "http://127.0.0.1.example.com"),
            ("http://gitea/a", "http://gitea"),
            ("http://[2001:db8::1]:80/a", "http://[2001:db8::1]:80"),
            ("socks5://192.0.2.1:1080", "socks5://192.0.2.1:1080"),
        ] {
            assert_eq!(exposed_origin(url).as_deref(), Some(origin));
        }
    }
}
