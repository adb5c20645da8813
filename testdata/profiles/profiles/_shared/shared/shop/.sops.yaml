apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: shared-shared-shop-fab353ed
  annotations:
    config.kubernetes.io/local-config: "true"
    bootstrap.fn.kpt.dev/id: shared-sops-config
creation_rules:
- encrypted_regex: "^(data|stringData)$"
  mac_only_encrypted: true
  age: replace-the-example-in-hub.recipients-and-render
clusters:
  edge-01: replace-the-example-in-hub.recipients-and-render
