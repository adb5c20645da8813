apiVersion: v1
kind: ConfigMap
metadata:
  name: aws-auth
  namespace: kube-system
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    bootstrap.fn.kpt.dev/cluster: eks-01
    bootstrap.fn.kpt.dev/id: step/aws-auth/ConfigMap/kube-system/aws-auth
data:
  mapRoles: |
    - rolearn: arn:aws:iam::111122223333:role/eks-01-nodes
      username: "system:node:{{EC2PrivateDNSName}}"
      groups:
      - system:bootstrappers
      - system:nodes
    - rolearn: arn:aws:iam::111122223333:role/platform-admin
      username: platform-admin
      groups:
      - system:masters
  mapUsers: |
    - userarn: arn:aws:iam::111122223333:user/auditor
      username: auditor
      groups:
      - viewers
