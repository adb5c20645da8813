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
    url: git@git.example.com:acme/fleet.git
    path: fleet
    auth: {seal: fleet-git}
  flux:
    patches:
    - target: {kind: Deployment, name: kustomize-controller}
      patch: |
        - op: add
          path: /spec/template/spec/containers/0/args/-
          value: --concurrent=8
