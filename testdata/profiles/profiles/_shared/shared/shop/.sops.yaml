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
  age: "age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0,age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7"
clusters:
  edge-01: "age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0,age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7"
