apiVersion: v1
kind: Secret
metadata:
  name: sops-age-edge-01
  namespace: managed-resources
  labels:
    reconcile.fluxcd.io/watch: Enabled
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    kustomize.toolkit.fluxcd.io/ssa: IfNotPresent
    bootstrap.fn.kpt.dev/owner: b158623d
    bootstrap.fn.kpt.dev/recipient: age1r7upfxsm74vel6uxsgs6z79pe26r42jwg50xv9twu73l8tseqaesum06ff
    bootstrap.fn.kpt.dev/readers: "1"
    bootstrap.fn.kpt.dev/unmarked-copy: "true"
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: key
stringData:
  agekey: "ENC[AES256_GCM,data:5H3meAoEeF72w/j5zuQc1woWjE3YDZF1MUWU7FHJdVgm5vs60b1rCM7b9gf7WGcuzAQ+TZyqofHeeg+pLbKj0Nj3TT53y/xVl7Y=,iv:3XM6PGOA7LYzM4FLOUn+k5yCdfC9JyOuncswf9pXobU=,tag:Ei0EKXEZnJbMhrb/PdgA8Q==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA5U0I0SSszbWhmMFpIK0M5
      WUVhWmVDNGdFZzNIODUvTGJ3djNSUUpkcWtJCmE1VUJ6cVE5bGJxVkl2Q3V4T2xs
      NWpTWlBQelJ3WGYxNHRubFoxMzR4V1EKLT4ga3ZyT24uLWdyZWFzZSBUIDxlIGkr
      ICsvIQo4L3cKLS0tIFEyVUN0aHBQay9kQTBFTEREZ3hwV3BnMFdsUlppeXE2NHRH
      VXh4ZEZ0d2cKFQDf2EolD4JkVcF2grBzFBZDOJ1eAsobt/liGwaAo8CNrSGkcvjw
      84qyczWb/9bttW0OrkU/S4YBAzKAFAZStA==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:10:44Z"
  mac: "ENC[AES256_GCM,data:nsRYwBfOxfIetpPNTOyp/HmAEo1Z4kDW1ADoOY5BMB+VQej7xMCThrwLqNEIE8x6dsobMD5xdxLeOjeth2vHLESPAgw1Y8Q2bAHsCCzJbZ7I6VOa1rMZmIEJ1+Kgf1o7Js/Qb6DtGwj0yph+yHSs90x9kPI+lI6R84igJoT7kLw=,iv:ZEgtdC4sMqHwbPAKHq5g0sgqHbHRabOHeGWeDnW2MQ8=,tag:0ceSpMpyPKUttnExtUNybQ==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
