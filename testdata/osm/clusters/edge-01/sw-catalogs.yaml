apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: sw-catalogs
  namespace: flux-system
  annotations:
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: cluster/GitRepository/sw-catalogs
spec:
  interval: 1m
  url: https://git.example.com/osm/sw-catalogs-osm.git
  ref:
    branch: main
  secretRef:
    name: sw-catalogs
