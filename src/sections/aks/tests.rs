use crate::sections::testing::{FLEET, error_fields, object_of, order_of, valid_plan};

const ONE: &str = "kustomizations: [{name: a, path: a}]";

#[test]
fn the_configuration_waits_for_the_extension_and_its_credentials() {
    let spec =
        format!("fleet: {{url: 'https://example.com/a', auth: {{copy: git}}}}\naks: {{{ONE}}}");
    let expected =
        ["aks-extension", "aks-copy-git<aks-extension", "aks-config<aks-extension,aks-copy-git"];
    assert_eq!(order_of(&spec), expected);
}

#[test]
fn an_interval_becomes_seconds() {
    let plan = valid_plan(&format!("{FLEET}aks: {{interval: 1m30s, {ONE}}}"));
    let spec = &object_of(&plan, "aks-config")["spec"];
    assert_eq!(spec["kustomizations"]["a"]["syncIntervalInSeconds"].text(), "90");
}

#[test]
fn azures_limits_are_checked() {
    let spec = format!("{FLEET}aks: {{name: {}, interval: 1500ms}}", "a".repeat(31));
    assert_eq!(
        error_fields(&spec),
        ["spec.aks.name", "spec.aks.interval", "spec.aks.kustomizations"]
    );
}
