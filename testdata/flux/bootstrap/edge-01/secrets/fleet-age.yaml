apiVersion: v1
kind: Secret
metadata:
  name: fleet-age
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
    bootstrap.fn.kpt.dev/owner: b158623d
    bootstrap.fn.kpt.dev/recipient: age13gljram4vpkk6fhyph5qz66mer0jgqk6tk582vk57medf9utj3gs9s7qpv
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: key
stringData:
  age.agekey: "ENC[AES256_GCM,data:evdgBonOP9KFUp93rsn9hMOw2Gjmcsqn49qOhvHUjezXGGxrsMZOcqlcdFCcrrjrhtw/CcI5KgMOeiC/hqEfHW1zKImKFJ2EdZI=,iv:kZminrptTWz6FA9OEPWXYUmms3Ca7QrBz+OjE4K1BQg=,tag:q/l9HgGPuiVzUr7QflPaUg==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBVSjdLY3kzekFkcGdtQjBE
      QzlXeVcvWE52emhqUEFyZmd5RVZOTm9QV21rCnpSclE4QllJZzB5NFN2NEtkWW9l
      UWpXckdiOUJYMzVVS0Rqb1B5bjZOSlUKLT4gRCMvLWdyZWFzZSBDd1NUIHZ0cHAg
      bV98OT1AIEhyWn0KcUV2aQotLS0gMlJiMk04RFlERkxzSTJsSXUxZzN0eTU4WGY4
      RTZMNHd4dTVEQkRQdXhxZwpxY7aoRz6HHkfLiXjFBH8HCBn/gLHwdJO9TFsZ0NsJ
      vSXW+Z3kGLYRN3TKDiYVZq6BvWXxvCAJoodBIGlOto70
      -----END AGE ENCRYPTED FILE-----
    recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:16:16Z"
  mac: "ENC[AES256_GCM,data:npeRO6+UoTMBLHbWn4613cshXwe7QT3WlNvTCVsgqnoay4/irPTgFP29gfYaaxG2veRUQc3Z7tAjMfq9VcANzxgciF+RMjbiTREs85PzOolBqKJYnc1vPwo2hQahYdSQj3W0jlmI75iu1kCrEiJI+Kc3uGqoSnT/1KIvc7Q4/QQ=,iv:e0RuXZ3ds3ccQ6BC60ICd2o3u3LKM5rVqwJlw4rTd/Q=,tag:wSmR6WinvlQjMDajBhREjQ==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
