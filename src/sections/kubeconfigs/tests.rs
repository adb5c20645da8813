use crate::sections::testing::{error_fields, order_of};

const CHART: &str = "argocd: {prometheus: {enabled: false}}\n";

#[test]
fn other_steps_wait_only_for_the_clusters_own_kubeconfig() {
    let own = format!("{CHART}kubeconfigs: [{{server: 'https://a.example.com'}}]");
    assert_eq!(order_of(&own), ["kubeconfigs", "namespaces<kubeconfigs", "argocd<namespaces"]);
    let other = format!("{CHART}kubeconfigs: [{{style: konnectivity}}]");
    assert_eq!(order_of(&other), ["kubeconfigs", "namespaces", "argocd<namespaces"]);
}

#[test]
fn fields_that_do_not_fit_the_style_are_refused() {
    for (entry, field) in [
        ("{}", "server"),
        ("{port: 443}", "port"),
        ("{server: 'https://a.example.com', key: other}", "key"),
        ("{server: 'https://a.example.com', ownerRef: {uid: a}}", "ownerRef"),
    ] {
        let fields = error_fields(&format!("kubeconfigs: [{entry}]"));
        assert_eq!(fields, [format!("spec.kubeconfigs[0].{field}")]);
    }
}
