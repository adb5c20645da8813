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
  age: "age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0,age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7"
