//! EKS's `aws-auth` ConfigMap.

use serde::Serialize;

use super::config::{AwsAuth, IamMapping};
use crate::api::core::ConfigMap;
use crate::api::flux::NEVER_PRUNE;
use crate::api::meta::ObjectMeta;
use crate::diagnostic::FieldPath;
use crate::plan::{Contribution, Payload, Step};
use crate::yaml::{self, Node};

pub const NAME: &str = "aws-auth";

#[derive(Default, Serialize)]
struct Mapping<'a> {
    rolearn: Option<&'a str>,
    userarn: Option<&'a str>,
    username: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<&'a str>,
}

pub fn step(section: &AwsAuth, contribution: &mut Contribution) -> Step {
    let field = FieldPath::from("argocd.awsAuth");
    if section.node_roles.is_empty() {
        contribution.error(
            field.key("nodeRoles"),
            "a node role is required, since aws-auth without one cuts the nodes off",
            "list the IAM role of every node group",
        );
    }
    let nodes = section.node_roles.iter().map(|arn| Mapping {
        rolearn: Some(arn),
        userarn: None,
        username: "system:node:{{EC2PrivateDNSName}}",
        groups: vec!["system:bootstrappers", "system:nodes"],
    });
    let roles =
        section.roles.iter().map(|role| Mapping { rolearn: Some(&role.arn), ..mapping(role) });
    let users =
        section.users.iter().map(|user| Mapping { userarn: Some(&user.arn), ..mapping(user) });
    let lists: [(&str, Vec<Mapping<'_>>); 2] =
        [("mapRoles", nodes.chain(roles).collect()), ("mapUsers", users.collect())];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let config_map = ConfigMap {
        metadata: ObjectMeta::new(NAME, "kube-system").annotated(NEVER_PRUNE),
        data: lists.map(|(key, list)| (key.to_owned(), yaml::to_yaml(&Node::of(&list)))).collect(),
    };
    Step::new("aws-auth", field, &[], Payload::object(config_map))
}

fn mapping<A: std::ops::Deref<Target = str>>(entry: &IamMapping<A>) -> Mapping<'_> {
    let last_part = entry.arn.rsplit(['/', ':']).next().unwrap_or_default();
    Mapping {
        username: entry.username.as_deref().unwrap_or(last_part),
        groups: entry.groups.iter().map(|group| &**group).collect(),
        ..Mapping::default()
    }
}
