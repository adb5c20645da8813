apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: store-002
  annotations:
    config.kubernetes.io/local-config: "true"
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: store-002
    bootstrap.fn.kpt.dev/id: sops-config
creation_rules:
- encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: "age1dkr5d6qkw6kk462fvzaska0e3aunezan6jn800k74n4qwktyavgqfctlx9,age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn"
