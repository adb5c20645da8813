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
    bootstrap.fn.kpt.dev/owner: "8adb8c37"
    bootstrap.fn.kpt.dev/recipient: age1dkr5d6qkw6kk462fvzaska0e3aunezan6jn800k74n4qwktyavgqfctlx9
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/cluster: store-002
    bootstrap.fn.kpt.dev/id: key
stringData:
  age.agekey: "ENC[AES256_GCM,data:vVdjVUSL0bH5KaM+CCl4DStxKrpy1heVQvObxnNzr7lafmLcAv4agZPZbA+6u6Rzv+5MceNCc6JXyQvSVZCyLrO9/in3EuRjQ7s=,iv:Wcv+EN+dwFlTj0bMrBvvHIot5G8x/AOD0Qhtpnf3tNE=,tag:GyR7JRVQQdaCxAN0UR4a3Q==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiVlZPbDNaOWROWVN5TDc1
      Q2Q4N0JyVjZiWHQ3T2FiWlVRVWd2V0JXMlM4CkViUXkxdE0zV2VzVS83VlNoVnZa
      bEJ0U3NVTHRsZnZvU0RpZHhkOGN0WFUKLT4gYGMjOT56LWdyZWFzZSBjMkogOmEu
      WVdsV3cKQy9rRzR6djJaNElOTlUycUNMcGRFN2Yzcnk3ZE03QW9SbzdXQlJLUFp3
      TFlBTytPVjZHS0JNWWNPQWJxUG1WRwpCQmZnSDQ5bXNrTGF3UXVzUUJZOXhNZ3ZG
      UQotLS0gM3lXN3pDWVJYV0kzd295VldIbmJkYThweDloZHJuWDBUQTllZThEdS9L
      OApznM7xOWBNJdDbAlMFggkQ1PcFszyoFiRxTcF26ySPrRm8VQEGFzf+sWthOU0p
      DBVGgfIIqqmncd24+GA+/K4e
      -----END AGE ENCRYPTED FILE-----
    recipient: age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:33Z"
  mac: "ENC[AES256_GCM,data:YtJHvx84edoLTT/4JCozuM61wybT5CevmqEi3E4tESJSNx3NfPxPiqG80uvIlyUJBsa5QtsRghP6YZaSyO09JmLofqfAJ45aWurNqDcDq7UYvCrPfbnt5vbq+6z3a/mEU+sYQGsdiW5JCg+5TLegMUaNfioUZRqMdsY2XeyNupQ=,iv:jc1HIYX0EVAlpUN6AmU8uz4xof+5EVnKiJd3NSSx+1k=,tag:eWGNN58eNLju4V9nWlSrpQ==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
