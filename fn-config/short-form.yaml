# minimal.yaml as a ConfigMap. The same pairs work under `configMap` in a Kptfile, and on the
# command line: kpt fn eval fleet --exec bootstrap-cluster -- cluster=edge-01 fleet.url=...
apiVersion: v1
kind: ConfigMap
metadata:
  name: bootstrap
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  # A key is a dotted path below `spec`, and `cluster` stands for `cluster.name`.
  cluster: edge-01
  # A list of strings is separated by commas.
  hub.recipients: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
  fleet.url: https://git.example.com/acme/fleet.git
  fleet.path: fleet
  fleet.auth.copy: fleet-git
