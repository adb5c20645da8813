//! Compares the URLs of repositories.

/// Whether both lead to one repository, over SSH or HTTPS.
pub fn is_same_repository(a: &str, b: &str) -> bool {
    host_and_path(a) == host_and_path(b)
}

/// For a message, since a URL on a cluster may have a token in it.
pub fn without_login(url: &str) -> String {
    match url.split_once("://") {
        Some((scheme, rest)) => format!("{scheme}://{}", after_login(rest)),
        None => after_login(url).to_owned(),
    }
}

fn after_login(address: &str) -> &str {
    address.rsplit_once('@').map_or(address, |(_, rest)| rest)
}

fn host_and_path(url: &str) -> (String, Vec<String>) {
    let url = url.to_lowercase();
    let (host, path) = match url.split_once("://") {
        Some((_, rest)) => {
            let (authority, path) = after_login(rest).split_once('/').unwrap_or((rest, ""));
            (authority.split_once(':').map_or(authority, |(host, _port)| host), path)
        }
        None => after_login(&url).split_once(':').unwrap_or(("", &url)),
    };
    let path = path.trim_end_matches('/');
    // Azure DevOps has `v3` in its SSH URLs, and `_git` in the others.
    let path = path.strip_prefix("v3/").unwrap_or(path);
    let parts = path.strip_suffix(".git").unwrap_or(path).split('/');
    let parts = parts.filter(|part| !["", "_git"].contains(part));
    (host.strip_prefix("ssh.").unwrap_or(host).to_owned(), parts.map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_host_and_the_path_tell_repositories_apart() {
        let url = "https://example.com/acme/infra/fleet";
        for same in [
            "git@example.com:Acme/infra/fleet.git",
            "ssh://git@example.com:2222/acme/infra/fleet.git/",
            "git@ssh.example.com:v3/acme/infra/fleet",
            "https://user:token@example.com/acme/infra/_git/fleet",
        ] {
            assert!(is_same_repository(url, same), "{same}");
        }
        for other in ["https://example.org/acme/infra/fleet", "https://example.com/b/infra/fleet"] {
            assert!(!is_same_repository(url, other), "{other}");
        }
    }
}
