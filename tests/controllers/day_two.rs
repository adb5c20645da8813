//! A hub that `apply` has made, with everything from Git, and what `status` says of its cluster.

use crate::lab::{FLUX, Lab, claim, flux_artifact};
use crate::support::command::Cmd;
use crate::support::keys::AgeKey;
use crate::support::repo::Repo;
use crate::support::servers::forge::{FORGE, PUBLIC, USER};
use crate::support::tools::BINARY;

#[test]
fn status_follows_a_hub_from_git_through_an_upgrade_a_broken_profile_a_withdrawn_key_and_its_loss()
{
    // Only the lab's cluster gets its controllers from `apply`, so it is the hub here.
    let lab = Lab::new("{}");
    let _nodes = lab.give_hub_nodes();
    let (mgmt, edge) = (lab.cluster(), lab.hub());
    let home = Repo::empty();
    home.write("mgmt", &mgmt.kubeconfig).write("edge", &edge.kubeconfig);
    let repo = lab.fleet.remove("fleet").write("README.md", "");
    let run = |line: &str| -> Cmd {
        let line = line.replace('~', home.root().to_str().unwrap());
        FORGE.trusted_by(repo.tool(BINARY)).args(line.split(' ')).env("HOME", home.root())
    };
    let wave = || run("status sites --kubeconfig ~/mgmt --group all --wait --timeout 4m");
    let mirror = flux_artifact();
    lab.repository.push(repo);

    run(&format!("init fleet --cluster mgmt --private --username {USER}"))
        .stdin(&FORGE.password)
        .succeeds();
    run(&format!("render fleet --set flux.artifact={mirror}")).succeeds();
    lab.repository.push(repo);
    run("apply fleet --kubeconfig ~/mgmt").succeeds().assert_says("mgmt is ready.");
    assert!(mgmt.has("configmap", FLUX, "fleet-apps"));

    run("init sites --cluster edge-01 --hub fleet --kubeconfig ~/edge").succeeds();
    run(&format!("render sites --set flux.artifact={mirror}")).succeeds();
    let commit = lab.push_with_webhook();
    wave().succeeds().assert_says(&format!("v2.8.8  main@{}", &commit[..7]));

    FORGE.push_flux(PUBLIC, "v2.8.9");
    run("render sites --set flux.version=v2.8.9").succeeds();
    run("status sites --kubeconfig ~/mgmt").fails().assert_says("`spec.ref.tag`");
    lab.push_with_webhook();
    wave().succeeds().assert_says("v2.8.9");
    let labels = &edge.get("deployment", FLUX, "source-controller")["metadata"]["labels"];
    assert_eq!(labels["app.kubernetes.io/version"], "v2.8.9");

    let mut broken = claim("data");
    broken["metadata"]["namespace"] = "missing".into();
    repo.put("sites/profiles/edge-01/apps/data.yaml", &broken);
    lab.push_with_webhook();
    lab.wait_until("status names the profile's own message", || {
        run("status sites --kubeconfig ~/edge")
            .fails()
            .stdout
            .contains("namespaces \"missing\" not found")
    });
    repo.put("sites/profiles/edge-01/apps/data.yaml", &claim("data"));
    lab.push_with_webhook();
    run("status sites --kubeconfig ~/edge --wait --timeout 4m").succeeds();
    assert!(edge.has("persistentvolumeclaim", "default", "data"));

    run("secret set fleet-git password").stdin("wrong").succeeds();
    lab.push_with_webhook();
    run("apply fleet --kubeconfig ~/mgmt --timeout 20s")
        .fails_with("a login that the repository accepts");
    run("secret set fleet-git password").stdin(&FORGE.password).succeeds();
    lab.push_with_webhook();
    run("apply fleet --kubeconfig ~/mgmt").succeeds();

    let leaver = AgeKey::generate().recipient;
    repo.replace("fleet/bootstrap.yaml", "recipients: [", &format!("recipients: [{leaver}, "));
    run("rekey").succeeds();
    run(&format!("rekey --withdraw {leaver}")).succeeds();
    lab.push_with_webhook();
    run("apply fleet --kubeconfig ~/mgmt").succeeds();
    wave().succeeds();
    assert_eq!([mgmt, edge].map(|server| server.secret(FLUX, "fleet-age").len()), [2, 2]);

    let key = edge.get("secret", FLUX, "fleet-age");
    let data = || edge.get("persistentvolumeclaim", "default", "data")["metadata"]["uid"].take();
    let claim = data();
    lab.rebuild_cluster();
    run("status sites --kubeconfig ~/mgmt").fails();
    run("apply fleet --kubeconfig ~/mgmt").succeeds();
    wave().succeeds();
    assert_eq!(edge.get("secret", FLUX, "fleet-age")["data"], key["data"]);
    assert_eq!(data(), claim);
}
