# Many clusters in one config: listed, discovered, and spread over two controller shards.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: stores
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  # All clusters share these three.
  hub:
    recipients: [age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn]
    # The hub applies the declarations of the discovered clusters too.
    resources: ["store-*.yaml"]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  flux:
    version: v2.8.8
  # An entry has the fields of `cluster`.
  clusters:
  - name: store-001
    # A shard sees only what has its label, so each shard needs its own source too.
    labels: {sharding.fluxcd.io/key: shard1}
    overrides:
      hub: {sourceRef: {name: fleet-shard1}}
  - name: store-002
    labels: {sharding.fluxcd.io/key: shard2}
    # Maps merge, lists replace, and null removes.
    overrides:
      hub: {sourceRef: {name: fleet-shard2}}
      fleet: {branch: canary}
  # Adds the Cluster API Clusters of the package that have this label.
  discover:
    kinds: [Cluster]
    matchLabels: {tier: store}
