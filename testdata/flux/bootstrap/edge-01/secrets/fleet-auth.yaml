apiVersion: v1
kind: Secret
metadata:
  name: fleet-auth
  namespace: flux-system
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    bootstrap.fn.kpt.dev/source: fleet-git
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secrets/Secret/flux-system/fleet-auth
data:
  identity: "ENC[AES256_GCM,data:gblVflP1Y86JdmAvrmugxealx32feV+lOVRh/UJvu5TpikcWQ5kW4P6DptNd6Fv2YvdsYFmbd40jvxgPFpRFgLd0Mi0jkva0n8M/DqNNTxvSzOPB0nr4iyciFlh2SI87pnZPLEsyfoOo3effpcQNJZvc6hER7t/5hhVUpVJq53ktzvbLnXaHHtSveyCYk6ffARvb+7whConOCJHQ3sCdnv989d6ITXNtbLIspe5NFm+SmwZsbblCnvtB+b/6jT47vQ2MaU2GGAxm2JPa8HVdJwHDXwVTfmQYiUng1jPC23JUj/66sK4x/g5SK79fyMu6DzzXRiA131bFn0zoQ6DkDeNOZ94GTN+cXo9RE6FEvfYkhfJh2XMIJeluNQ7ZC6t0oF0pOV5B3SImUxOG6K31U5qQg4Xlm1Okas2C92MCbTqO/83r5n5KZTW0F3b1EJFTY1f6RCSPoaXq0F697NQMYbpQ5UHyPPBXbvjSnzv5OEH2VdLEVIjlvjy8DIUTtyIsXovNs/XsUhuyg4gRAk6zFGv62JfT1ljcivZTT7E84oFgF33qIrzl6J2ZpdyONI9gunoZLK9+/PFxKzPK7Q3JjlOY2H579JYEuXe/TkxDEOYgfa95fVkgE+rOxFH/AcPKUTDGDCXlnL56iabHaScDBV1OU8uDGbCFxDQOhNyYwkOZj5JT,iv:yC5qJntF4f5dMSdZzdUVCdvEAM5S7vTgnRMpblO6Ae0=,tag:60Gp2KPyG5EoAyPb8rP7ZA==,type:str]"
  known_hosts: "ENC[AES256_GCM,data:3cI18bmnG7jYBLJjAgjb07cx8zUcrHCCe82wsEOk5x5KeTbj/yB7DWd1an7gqmG6N4YE2kJJa4vaSJ/ZHv57v6C16PtYdU2cG6GjhwaiCvSZZ2+p/KJv519amvA/HghSvXPUIRqu1z+BPoDgf56mvd2dlYwnzhgFzX4keN3m44GiPd6A,iv:KvP7OlpwFiYMwVVAlq6rFBznObrEOxIVDjCwQV5bHBo=,tag:b/6SQ5uAf7u55LV17Fhh6A==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBYU2pyNXdSYU8wWEZ2dmdR
      VndXYnhYM0Y0aVhlL0dJWWFlRGZ0Q1A1Qm40Cm5PZHdIeWNUZlJNWXRENzAvMHBr
      b25YbW5pZ084VUFqSnhUVWxhTUVQWTQKLT4gUk1XYUViMzMtZ3JlYXNlICdOLFg0
      V1VZIHcgWVdcdUExIFkKdWdhZjNvckh0N0tvQjdnL1ZqNkJZWFI4OTBmNzdNZjN3
      RFR5VUt1UzB3TQotLS0gMll3S2lMVndpOUt4YnUwNDh6UjFyRzhKa29oRStSL21D
      NzFTRUx3ZjduTQq12eHz/K45YNpd90eZcj4QQnQjHtbdozsBWoKovG2ZyvzNs4XQ
      ygBEq23nNe55n0SOgU8MPIBdx00DTyzot8Vu
      -----END AGE ENCRYPTED FILE-----
    recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:16:16Z"
  mac: "ENC[AES256_GCM,data:stQCnaX9wg8QOshIAieANvfgzVwsEiumzumh1pGtNCJufQ0f9uu+WpDYSmpecb/Lguuha0yMRbqTb6lag22GYT3iRFsK34WtC7IeC09Wn8qiX2ILVPTpjjzyBugrQkjDX+8MR36KCGHQWV/+F9bKGVn8SHmrXkeozjtHNwPzmt4=,iv:zIlwBEERGXsFDYZ42we8NDbxFnLioNMFgSzw5vz64FE=,tag:RxMOXEJh5ojdqNQPHKXMJA==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
