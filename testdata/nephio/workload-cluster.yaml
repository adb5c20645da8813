# A PackageVariant's injector replaces the spec. Until then, nothing is generated.
apiVersion: infra.nephio.org/v1alpha1
kind: WorkloadCluster
metadata:
  name: cluster
  annotations:
    config.kubernetes.io/local-config: "true"
    kpt.dev/config-injection: required
spec:
  clusterName: example
