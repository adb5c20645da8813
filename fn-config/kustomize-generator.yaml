# A kustomize generator. Put your hub's key in `hub.recipients`, list this file under `generators`,
# and run:
#   bootstrap-cluster seal FILE
#   kustomize build --enable-alpha-plugins --enable-exec | kubectl apply --server-side -f -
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
  # The steps carry their objects, so one build is the whole bootstrap.
  delivery: inline
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    auth: {copy: fleet-git}
  flux:
    # The folder of yours that the cluster syncs.
    sync: {path: "/clusters/{cluster}"}
