apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet-infra-controllers
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/fleet-infra-controllers
spec:
  dependsOn:
  - name: fleet
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./fleet/profiles/edge-01/infra-controllers
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: fleet-age
