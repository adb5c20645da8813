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
    bootstrap.fn.kpt.dev/owner: "67647c31"
    bootstrap.fn.kpt.dev/recipient: age1c5e83fl72s020uw8uq2pq3y0km8pq6llkguk5k5g9uq2qvs4dens620ym6
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/cluster: store-001
    bootstrap.fn.kpt.dev/id: key
stringData:
  age.agekey: "ENC[AES256_GCM,data:DzMTKoco5tOY2Tibhmm8zYisH9N+1lTCcbtiBD/Nvi+l007OV2N/X2y/u9JVljcohRXwFb7DC64zg1rdF7Rc8lLSq+ywiEdFrVo=,iv:8c/2xaDoIbe+B1Z5rHbIQvP7rrexovvsE4qqFQ601ao=,tag:urwy5BCn1z3Rdj9KedhKZA==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBKU2RsY0I0eXo0SitTMENZ
      dTc3Y2FWUjJFcFNCaUlIR1NqVytkOVhTUXpNCnhReDF0bDZQZjJOdFFYRnlYTnBy
      NlFMaGVlQkZ3OVArVlBSWWZlRGRGZWcKLT4gcklQfWYtZ3JlYXNlIFs8dzZndV5P
      IEFic2NTZSApSlNKam00IFB7Q1kmSApQZExiMndkTWVWTW9LY1BBM2VjWlNHNk9j
      UHdteEZaZWd5RHJhZwotLS0gN3pELy8wdk16ZHd3Um5BV1NQTG9mYnNxRUVrbHNi
      YW03R2pmRlhyQjBCTQpDJy/ZCZsEBxIW4XFIM5A+AtomjuKGoJMlwKrGA45nxIQM
      SImdC7lrYsWM8QzWH3UpMXjxH9fWBr+SYqqklhfq
      -----END AGE ENCRYPTED FILE-----
    recipient: age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:33Z"
  mac: "ENC[AES256_GCM,data:y2Qk1MlExQ5JkOPlngpYXlJA+a5oM3QtulimXH+LpX0sxvETfkUAcAh4GFYm4A9wlYzu8UUolmedAQkK/L3HphtYFshKVnuyh4QgUX/oQK/stNEAg+CnPhlz2EK8PqmF0Y3hcJVNhoTDq7GVTLwR315Ki4zVGMY8zunANg6MUrg=,iv:Wyh36qtYMMwHWlkbKqXSE486qwZbrMqtCl/QfIqIN1g=,tag:HhLMzvlt5g8doKK0k7SZTg==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
