# An AKS cluster that runs Azure's own Flux extension. The hub needs Azure Service Operator.
# testdata/aks has the four folders.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: aks-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  fleet:
    url: https://git.example.com/acme/fleet.git
    # Where this folder sits in the repository. It prefixes each `path` below.
    path: fleet
    # The hub copies `username` and `password` from its own Secret flux-system/fleet-git
    # to the cluster's store-repo-secrets.
    auth: {copy: fleet-git}
  aks:
    # A ManagedCluster on the hub. For a cluster that the hub does not manage, give `armId`.
    owner: {name: aks-01}
    # The Flux configuration's name in Azure: 30 characters at most.
    name: store
    interval: 60s
    # `force` recreates an object whose immutable field changed. `prune` is on by default.
    kustomizations:
    - name: dev-app
      path: dev/app
      force: true
    - name: dev-image
      path: dev/image-update
      force: true
      dependsOn: [dev-app]
    - name: dev-flagger
      path: dev/flagger
      force: true
      dependsOn: [dev-app]
    - name: dev-canary-store-front
      path: dev/canary
      force: true
      dependsOn: [dev-app, dev-flagger]
