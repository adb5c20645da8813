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
    bootstrap.fn.kpt.dev/owner: "0faf6b88"
    bootstrap.fn.kpt.dev/recipient: age18yf0wljglrc5wkdsg45ur8ve096qan0kqgasdkn8ztvtk3zqsf9s6eh0mx
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/cluster: store-003
    bootstrap.fn.kpt.dev/id: key
stringData:
  age.agekey: "ENC[AES256_GCM,data:pcspREDvdkpwqSbe8OrcfxF3XsT5lifYuybHHVf8IPlCngsW9/zzWbNT8zhzdNU0H14/tzZOkYk8mJl+TD7YeJMJS6VtDNU7g9U=,iv:vby0qK66js1L90nfERc48XmOSgsGAhsoVODH3i+Cyg4=,tag:3IDZ9K4BAI/74m68VwazOQ==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQd3BoTE5nRVo2UC9EamYx
      S1ZMendYdDYzSkFFdmQzZGhKTm83K09JUkFvCmZZWkthR1JKMlNFSHVUQzVhT0Zt
      aWVrQ1ZLTlRDaFhSSy9uMTByOHhVMmcKLT4geS1ncmVhc2UgJyBhV1cyIDZFMWoK
      VkpnMmVHTlNxY1dtWnlzaEtwNlZqWVFOMU1MOGx5azBwRjA0NGxoaFVxRDZZVnpK
      d0hiU2hOam5FVDlKOUZWRQo0cUg2aDJqNWNUMDlIcWNtLytHVUJtVnNUNHB5Mzd1
      K1FjVm9SS1VxbTFZCi0tLSBQRVM4QjN2RXZyQkF4a1VQaGsyMmEwSFZiNzVIUlB6
      UFlVNW1VOXQzYVpvCrf/1aWUJSG67Yg3SWr/Da82DE3ti66uPrFnFRHnFT6Q5ZjV
      W0wcekNLKnOuIrQthKTPurwbUw986hJ23ZzCDcU=
      -----END AGE ENCRYPTED FILE-----
    recipient: age1m9vsyzswh5fd2n8yl2yucrtryl9qa866ej8t5ccqkr00p59sq59qkx0ryn
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:33Z"
  mac: "ENC[AES256_GCM,data:PqbTiKcAEH1f2HtRE31RCDHQaU0M8vpYExBYETQBK4f36Zbtg5oK/D27V6PFXF4d48E2daq7rLshrv3v4HzQWxOTdiQSihD46B1u44Qu+IKDGqXs6zp3Lr1GKFWkl0uKQpa7uSJF9Tekg1cFHgx9pM1CGybK6Aw/gdSxWvtLQns=,iv:UuGbbmv6ZrTyTGjVz2ev1Jw33kqSyrnEnJSx/z8bw4k=,tag:XrrqQIxDLboXUpJgWRwYtw==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
