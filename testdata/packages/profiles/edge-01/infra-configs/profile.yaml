apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-infra-configs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: profile/infra-configs
data:
  path: ./fleet/profiles/edge-01/infra-configs
