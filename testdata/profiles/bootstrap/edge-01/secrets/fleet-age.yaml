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
    bootstrap.fn.kpt.dev/recipient: age17lnv525vfuajmtalaymmkumjayqahr4h5r8hc6t58xtxd0gmwadq9g7vz0
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: key
stringData:
  age.agekey: "ENC[AES256_GCM,data:XHT+j7Bt20G3zikBnTZUY48rftnW5o263yQDg/P8nGsVa1RnKIVKW9gfQ2zSErUtpgtEset0YVNHLESABp/2sqW5YzHnK6xf+g0=,iv:FYwMPfZAe6eF8SVHDaaDM0SdxtbAQYfqI7ctUTlv8+c=,tag:kLA9oCm0UuM+8UG/tmV/TQ==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBjZmRGUDN4VGV3bEUrRW84
      REVhMnZDeEc4ZHc2M1V4b0VMNlY0R2RSWEM4Ck1HbkV3Vk56UFVnaW1jbSs1NWQw
      dWdFQ1FkRjkyRTh4VE9sOFFubzdibncKLT4gTzUnNDxQLWdyZWFzZSB3XyA8XXBt
      Km5NaiBOSGhWJjlyVSBpOldjRjF9cwpmelZudU9nCi0tLSBsaTdDYnEvRzl2MkdO
      QXQ1Mld0bGxuMlF1YktXbDlKalVyanNWWGJydVBRCq2NMru24HOsXCC9Owh//mqi
      KxnWoztO6fA3+pClLpMhXpmkLIzBQ2yzSngOC35+7695X6fslq7Y5HUIF1z/R+U=
      -----END AGE ENCRYPTED FILE-----
    recipient: age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:10:42Z"
  mac: "ENC[AES256_GCM,data:GTlHy5dPgcHsMuRMhCtj8Prufm7RUDIW7unBGakjWhPvIiFQVfUffGRZZjpamrxz9hSOjM1WaUeYhy94pn3w038dgVGdy8C/VvgrGMB25HPtLOYNtfyEG1whjYIz/ms2eMykaYq/FcRXsLm990bJqygCnwQOf4IUY5bxNw6fkZ4=,iv:I5Kw23bCWD1fMs/WUPqwD95VUVP3tW5wGJm2R2TwyPA=,tag:iyUQ6RhUmysIDxT7CG/daw==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
