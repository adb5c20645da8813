# An EKS cluster with Prometheus, Argo CD and a first Application. The hub's helm-controller
# installs the charts, so the cluster runs no Flux. Beside this file belong the ConfigMap
# argo-cd-values and the Secret remote-write; testdata/argocd has both.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: eks-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    # The public half of the hub's age key. Put yours here: nobody holds this one's private half.
    recipients: [age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf]
  fleet:
    # Where this folder sits in the repository that the hub syncs.
    path: fleet
  argocd:
    # This replaces all of kube-system/aws-auth. Leave it out off EKS, or with access entries.
    awsAuth:
      # The role of every node group: nodes whose role is missing lose the cluster.
      nodeRoles:
      - arn:aws:iam::111122223333:role/eks/eks-01-nodes
      roles:
      - arn: arn:aws:iam::111122223333:role/platform-admin
        groups: ["system:masters"]
      users:
      - arn: arn:aws:iam::111122223333:user/auditor
        groups: [viewers]
    prometheus:
      # The Secret prometheus-remote-write-basic-auth. Its username is the cluster's name.
      remoteWrite:
        password: {seal: remote-write}
      values:
        prometheus:
          prometheusSpec:
            remoteWrite:
            - url: https://metrics.example.com/api/v1/write
              basicAuth:
                username: {name: prometheus-remote-write-basic-auth, key: username}
                password: {name: prometheus-remote-write-basic-auth, key: password}
    # Values for the argo-cd chart: these ConfigMaps in order, and `values` on top.
    valuesFrom:
    - name: argo-cd-values
    values:
      global:
        domain: argocd.eks-01.example.com
    repositories:
    - name: charts
      type: helm
      url: https://charts.example.com
      # The hub copies `username` and `password` from its own Secret flux-system/charts.
      auth: {copy: charts}
    certManager:
      # The hub copies `token` from its own Secret flux-system/cloudflare.
      cloudflareToken: {copy: cloudflare}
    # The Application cluster-services, from which Argo CD brings up the rest.
    application:
      repoURL: https://charts.example.com
      chart: platform-services
      targetRevision: 1.4.0
      values:
        ingress: {enabled: true}
