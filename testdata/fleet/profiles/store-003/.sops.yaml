apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: store-003
  annotations:
    config.kubernetes.io/local-config: "true"
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: sops-config
creation_rules:
- encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: "age18yf0wljglrc5wkdsg45ur8ve096qan0kqgasdkn8ztvtk3zqsf9s6eh0mx,age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn"
