apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/fluxctrl/GitRepository/flux-system/flux-system
spec:
  interval: 1m
  url: https://git.example.com/osm/fleet-osm.git
  ref:
    branch: main
  secretRef:
    name: flux-system
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: flux-system
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/fluxctrl/Kustomization/flux-system/flux-system
spec:
  interval: 10m
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: ./clusters/edge-01
  decryption:
    provider: sops
    secretRef:
      name: sops-age
