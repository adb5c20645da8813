# A fleet repository over SSH. A key has several lines, so it travels by `seal`, not by `copy`.
# Put the Secret in the package, and render before you commit: that seals it in place.
#
#   kubectl create secret generic fleet-git --from-file=identity --from-file=known_hosts \
#     --dry-run=client -o yaml > fleet/fleet-git.yaml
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
    # Flux gets it as ssh://git@git.example.com/acme/fleet.git.
    url: git@git.example.com:acme/fleet.git
    path: fleet
    auth: {seal: fleet-git}
