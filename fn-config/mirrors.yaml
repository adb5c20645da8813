# A site without a route to the internet: Flux comes from your registry, and Git has a private CA.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    # A Secret in the package with `ca.crt`, `username` and `password`.
    auth: {seal: fleet-git}
  flux:
    version: v2.8.8
    # The hub pulls this copy of ghcr.io/fluxcd/flux-manifests, at the tag above.
    artifact: oci://registry.example.com/fluxcd/flux-manifests
    # The cluster pulls the controllers from here, in place of ghcr.io/fluxcd.
    registry: registry.example.com/fluxcd
    # Anything else about Flux's manifests is a patch.
    patches:
    - target: {kind: Deployment, name: source-controller}
      patch: |
        - op: add
          path: /spec/template/spec/containers/0/env/-
          value: {name: HTTPS_PROXY, value: "http://proxy.example.com:3128"}
