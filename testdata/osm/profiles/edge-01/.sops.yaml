apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
    bootstrap.fn.kpt.dev/key: generated
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: sops-config
creation_rules:
- encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: replace-the-example-in-hub.recipients-and-render
