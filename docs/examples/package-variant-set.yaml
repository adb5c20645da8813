# Clones the blueprint for each WorkloadCluster with this label, and injects it.
apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: bootstrap
  namespace: default
spec:
  upstream: {repo: blueprints, package: cluster-bootstrap, workspaceName: v1}
  targets:
  - objectSelector:
      apiVersion: infra.nephio.org/v1alpha1
      kind: WorkloadCluster
      matchLabels: {tier: store}
    template:
      downstream: {repo: fleet, packageExpr: target.name}
      adoptionPolicy: adoptExisting
      injectors:
      - nameExpr: target.name
