apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-apps
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: profile/apps
data:
  path: ./fleet/profiles/edge-01/apps
