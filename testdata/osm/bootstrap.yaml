apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7]
  fleet:
    url: https://git.example.com/osm/fleet-osm.git
  flux:
    osm: {}
