//! `seal` with `keys`, as sops reads it.

use serde_json::json;

use crate::support::fleet::Fleet;
use crate::support::objects::password;

#[test]
fn the_token_arrives_under_both_keys_and_follows_its_source() {
    let fleet = Fleet::new(
        "argocd: {repositories: [{name: a, url: 'https://example.com/a', auth: {seal: pat, keys: {username: token, password: token}}}]}",
    );
    for token in [password(), password()] {
        fleet.put_secret("pat", json!({"token": token})).render();
        let secret = fleet.open_secret("repo-a");
        let expected = json!({"name": "a", "type": "git", "url": "https://example.com/a", "username": token, "password": token});
        assert_eq!(secret["stringData"], expected);
        let digests = fleet.generated("Secret", "repo-a")["metadata"]["annotations"]["bootstrap.fn.kpt.dev/inputs"].take();
        assert!(
            digests.as_str().unwrap().ends_with(" -"),
            "a digest would let anyone test guesses"
        );
    }
}
