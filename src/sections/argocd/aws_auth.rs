//! EKS's `aws-auth` ConfigMap.

use crate::config::types::{AwsAuth, IamMapping};
use crate::krm::path;
use crate::model::{Plan, Step, flux, k8s};
use crate::yaml::{self, Node, map};

const FIELD: &str = "argocd.awsAuth";

pub fn step(section: &AwsAuth, plan: &mut Plan) -> Step {
    if section.node_roles.is_empty() {
        plan.error(
            format!("{FIELD}.nodeRoles"),
            "there is no node role, and writing aws-auth without one cuts the nodes off",
            "list the IAM role of every node group",
        );
    }
    let node_roles = section.node_roles.iter().enumerate().map(|(position, arn)| {
        map! {
            "rolearn" => role_arn(arn, format!("{FIELD}.nodeRoles[{position}]"), plan),
            "username" => "system:node:{{EC2PrivateDNSName}}",
            "groups" => Node::list(["system:bootstrappers", "system:nodes"]),
        }
    });
    let mut roles: Vec<Node> = node_roles.collect();
    for (position, role) in section.roles.iter().enumerate() {
        roles.push(mapping(
            "rolearn",
            role_arn(&role.arn, format!("{FIELD}.roles[{position}].arn"), plan),
            role,
        ));
    }
    for (position, _) in
        section.users.iter().enumerate().filter(|(_, user)| user.arn.contains(":role/"))
    {
        plan.error(
            format!("{FIELD}.users[{position}].arn"),
            "this ARN names a role",
            "move it to `roles`",
        );
    }
    let users = section.users.iter().map(|user| mapping("userarn", user.arn.to_string(), user));
    let as_text = |list: Node| (!list.is_null()).then(|| yaml::to_yaml(&list));
    let data =
        map! {"mapRoles" => as_text(Node::list(roles)), "mapUsers" => as_text(Node::list(users))};
    let mut metadata = k8s::meta("aws-auth", "kube-system");
    metadata.set("annotations", Node::pairs([flux::NEVER_PRUNE]));
    Step::applying("aws-auth", FIELD, &[], vec![k8s::config_map(metadata, data)])
}

fn mapping(key: &'static str, arn: String, entry: &IamMapping) -> Node {
    let last_part = arn.rsplit(['/', ':']).next().unwrap_or_default();
    map! {
        key => &arn,
        "username" => entry.username.as_deref().unwrap_or(last_part),
        "groups" => Node::list(&entry.groups),
    }
}

/// The authenticator sees a role's ARN without its path, so one with a path never matches.
fn role_arn(arn: &str, field: String, plan: &mut Plan) -> String {
    let Some((account, role)) = arn.split_once(":role/") else {
        plan.error(
            field,
            "this ARN names no role",
            "write it like `arn:aws:iam::111122223333:role/NAME`",
        );
        return String::new();
    };
    format!("{account}:role/{}", path::file_name(role))
}
