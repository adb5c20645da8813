apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-managed-resources
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-002
    bootstrap.fn.kpt.dev/id: profile/managed-resources
data:
  path: ./fleet/profiles/store-002/managed-resources
