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
  age: "age13gljram4vpkk6fhyph5qz66mer0jgqk6tk582vk57medf9utj3gs9s7qpv,age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma"
