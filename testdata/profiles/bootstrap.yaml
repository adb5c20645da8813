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
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  secrets:
  - name: registry
    namespace: shop
    type: kubernetes.io/dockerconfigjson
    from: {copy: registry}
  - name: database
    namespace: shop
    from: {seal: database}
  flux:
    sources:
    - name: platform
      url: https://git.example.com/acme/platform.git
      branch: stable
      auth: {copy: platform-git}
    profiles:
      infra-controllers:
      - {name: ingress, source: platform, path: controllers/ingress}
      apps:
      - {name: shop, path: shared/shop}
    kustomizations:
    - name: reports
      source: platform
      path: reports/{cluster}
      dependsOn: [apps-shop]
      interval: 1h
