# A cluster that runs shared profiles and its own graph, from two repositories. See docs/flux.md.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    # Replace it with your hub's public key: nobody holds the private half of this one.
    recipients: [age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  flux:
    sources:
    - name: platform
      url: https://git.example.com/acme/platform.git
      branch: stable
      auth: {copy: platform-git}
    # Each kind waits for all of the kind before it. Detaching a profile deletes its workloads.
    profiles:
      infra-controllers:
      - {name: ingress, source: platform, path: controllers/ingress}
      apps:
      # Without `source`, the path is a folder of this package.
      - {name: shop, path: shared/shop}
    kustomizations:
    - name: migrations
      path: shared/migrations
      # A profile is called <kind> or <kind>-<name>.
      dependsOn: [apps-shop]
      targetNamespace: shop
      # A Job cannot be changed in place.
      force: true
    - name: reports
      source: platform
      path: reports/{cluster}
      dependsOn: [migrations]
      interval: 1h
      wait: false
