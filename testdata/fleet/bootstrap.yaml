apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: stores
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn]
    resources: [store-003.yaml]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  flux:
    version: v2.8.8
  clusters:
  - name: store-001
    labels: {sharding.fluxcd.io/key: shard1}
    overrides:
      hub: {sourceRef: {name: fleet-shard1}}
  - name: store-002
    labels: {sharding.fluxcd.io/key: shard2}
    overrides:
      hub: {sourceRef: {name: fleet-shard2}}
      fleet: {branch: canary}
  discover:
    kinds: [Cluster]
    matchLabels: {tier: store}
