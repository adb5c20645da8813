# A kustomize plugin. List this file under `generators` or `transformers`, and run
# `kustomize build --enable-alpha-plugins --enable-exec`.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
    config.kubernetes.io/function: |
      exec:
        path: bootstrap-cluster
spec:
  # One build is one folder's worth: `hub` (the default), `cluster` or `step/<name>`.
  # part: cluster
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
