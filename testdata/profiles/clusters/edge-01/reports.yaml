apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: fleet-reports
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/Kustomization/fleet-reports
spec:
  dependsOn:
  - name: fleet
  - name: fleet-apps-shop
  interval: 1h
  retryInterval: 1m
  timeout: 5m
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: fleet-platform
  path: ./reports/edge-01
  wait: true
  decryption:
    provider: sops
    secretRef:
      name: fleet-age
