# Has Porch clone testdata/blueprint for the cluster edge-01. Apply it on the cluster that runs
# Porch, in the namespace of both Repository objects and of the WorkloadCluster edge-01.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: edge-01-bootstrap
  namespace: default
spec:
  upstream:
    repo: blueprints
    package: blueprint
    workspaceName: v1
  downstream:
    # A deployment repository, which the hub's Flux syncs.
    repo: fleet
    package: edge-01
  # Otherwise an upgrade drops the revisions that were made by hand, with their manifests and keys.
  adoptionPolicy: adoptExisting
  injectors:
  - group: infra.nephio.org
    version: v1alpha1
    kind: WorkloadCluster
    name: edge-01
