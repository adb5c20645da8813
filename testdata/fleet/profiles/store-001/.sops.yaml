apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: store-001
  annotations:
    config.kubernetes.io/local-config: "true"
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: sops-config
creation_rules:
- encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: "age1c5e83fl72s020uw8uq2pq3y0km8pq6llkguk5k5g9uq2qvs4dens620ym6,age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn"
