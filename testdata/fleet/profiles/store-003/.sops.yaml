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
  age: replace-the-example-in-hub.recipients-and-render
