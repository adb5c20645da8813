apiVersion: fn.kpt.dev/v1alpha1
kind: SopsConfig
metadata:
  name: edge-01
  annotations: {config.kubernetes.io/local-config: "true"}
creation_rules:
- encrypted_regex: ^(data|stringData)$
  mac_only_encrypted: true
  age: RECIPIENT,RECIPIENT
