apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: bootstrap
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  # Config Sync applies the management repository, and fails on a kustomization.yaml in it.
  delivery: inline
  cluster:
    nameFrom: workloadCluster
    # Where Nephio keeps each cluster's kubeconfig and token.
    namespace: default
  hub:
    # Nobody holds this key: put your hub's here before you publish the blueprint.
    recipients:
    - age1xqxfv03fp3ym436njn09xpkz25g2ztceq233xmsv9kak9grq8upqphvtcf
  allow:
    # The sandbox's Gitea has no TLS. Remove this line once yours has an https:// URL.
    plain-http: ["http://172.18.0.200:3000"]
  flux:
    sync:
      source: cluster
      path: /
    sources:
    - name: cluster
      # The Gitea of Nephio's sandbox.
      url: http://172.18.0.200:3000/nephio/{cluster}.git
      auth:
        copy: "{cluster}-access-token-configsync"
      # These have the same name in every package, and Flux fails on a duplicate.
      ignore:
      - package-context.yaml
      - workload-cluster.yaml
      - apply-replacements.yaml
