# An OpenShift cluster that upgrades its own Flux. See docs/flux.md.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: ocp-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    # Takes the fixed group and the seccomp profile off Flux's controllers.
    platform: openshift
  hub:
    # Replace it with your hub's public key: nobody holds the private half of this one.
    recipients: [age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  flux:
    # The hub only creates Flux. Leave this out to have the hub upgrade and mend it too.
    owner: cluster
