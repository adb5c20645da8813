//! What `check` knows of kinds is what Flux's CRDs say.

use crate::builds::APPS;
use crate::support::fleet::Fleet;
use crate::support::objects::object;
use crate::support::tools::tool;
use crate::support::yaml::{self, elements, text};

#[test]
fn the_default_flux_serves_exactly_the_versions_of_its_crds() {
    let extra = "--components-extra=image-reflector-controller,image-automation-controller";
    let manifests =
        yaml::documents(&tool("flux").args(["install", "--export", extra]).succeeds().stdout);
    let fleet = Fleet::new("{}");
    let mut unserved = Vec::new();
    for crd in manifests.iter().filter(|each| each["kind"] == "CustomResourceDefinition") {
        let spec = &crd["spec"];
        let kind = text(&spec["names"]["kind"]);
        for version in ["v1beta1", "v1beta2", "v1beta3", "v1", "v2beta1", "v2beta2", "v2"] {
            let file = format!("{kind}-{version}.yaml");
            let api_version = format!("{}/{version}", text(&spec["group"]));
            fleet.put(&format!("{APPS}/{file}"), &object(&api_version, kind, "shop", version));
            if !elements(&spec["versions"])
                .iter()
                .any(|each| each["name"] == version && each["served"] == true)
            {
                unserved.push(file);
            }
        }
    }
    unserved.sort();
    let errors = fleet.after_render().check().fails().errors();
    assert!(errors.iter().all(|error| error.code == "unserved-api"), "{errors:?}");
    assert_eq!(
        Vec::from_iter(errors.iter().map(|error| error.file.rsplit('/').next().unwrap())),
        unserved
    );
}
