apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-managed-resources
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: profile/managed-resources
data:
  path: ./fleet/profiles/edge-01/managed-resources
