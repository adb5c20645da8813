apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet-infra-configs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/fleet-infra-configs
spec:
  dependsOn:
  - name: fleet
  - name: fleet-infra-controllers
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./fleet/profiles/store-003/infra-configs
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: fleet-age
