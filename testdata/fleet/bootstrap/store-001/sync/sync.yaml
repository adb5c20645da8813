apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: fleet
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: step/sync/GitRepository/flux-system/fleet
spec:
  interval: 1m
  url: https://git.example.com/acme/fleet.git
  ref:
    branch: main
  secretRef:
    name: fleet-auth
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: step/sync/Kustomization/flux-system/fleet
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet
  path: ./fleet/clusters/store-001
  decryption:
    provider: sops
    secretRef:
      name: fleet-age
