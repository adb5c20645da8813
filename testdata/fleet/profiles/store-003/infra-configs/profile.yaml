apiVersion: v1
kind: ConfigMap
metadata:
  name: fleet-infra-configs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: profile/infra-configs
data:
  path: ./fleet/profiles/store-003/infra-configs
