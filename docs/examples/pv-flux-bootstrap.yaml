# Add this file to the package nephio-workload-cluster, whose own function replaces `example`.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: example-flux-bootstrap
spec:
  annotations:
    approval.nephio.org/policy: initial
  upstream:
    # Where you published testdata/nephio.
    repo: blueprints
    package: flux-bootstrap
    workspaceName: v1
  downstream:
    repo: mgmt
    package: example-flux-bootstrap
  # Otherwise an upgrade drops the revisions that were made by hand, with their manifests and keys.
  adoptionPolicy: adoptExisting
  injectors:
  - kind: WorkloadCluster
    name: example
  pipeline:
    mutators:
    # That function fails on a PackageVariant without this entry.
    - image: ghcr.io/kptdev/krm-functions-catalog/set-annotations:v0.1.4
      configMap:
        nephio.org/cluster-name: example
