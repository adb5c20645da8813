apiVersion: v1
kind: Secret
metadata:
  name: database
  namespace: shop
  annotations:
    kustomize.toolkit.fluxcd.io/force: enabled
    bootstrap.fn.kpt.dev/source: database
    bootstrap.fn.kpt.dev/cluster: edge-01
    bootstrap.fn.kpt.dev/id: step/secrets/Secret/shop/database
stringData:
  password: "ENC[AES256_GCM,data:D2i1Z1MTE14ZFA1lInA+Cw8YwpOQI/XrSw==,iv:mi5mxwcQgjjdvvenZiZ3ewWG8JG1+sVxaatnsH3I4XA=,tag:NMuR81mmAmVTCQvduAtkzw==,type:str]"
  username: "ENC[AES256_GCM,data:edTT2Q==,iv:SBwhhG6WEKxr3RdoAYm363g2TTghqkQPiig5eawMzCs=,tag:ZsnzmHJkxJHWpaaBvurfYQ==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBhamUwZVhpWmp4WCtWYjVx
      a0RuRmgzMEMwT1FsY0RmMVVDWGpzdmtya3p3CnhDQWI1RTJwT1VqT1AvV3gyVXpW
      N2R0M0lGa1lxMktmUTc1VTNhc3ptNEkKLT4gTi1ncmVhc2UgKCBzCmFoeUVQcVZH
      c1A1NllvS3dvL28KLS0tIHhHTmh0V0hodnUvVWlqNTAxdGQySVlkeXc4TjZmTENz
      b3pxVU5HV1BuMlkKsGLbnzdt/CgvEArF+nQBeb9gsVU/x7gZKkOrW5jqYq/eW87w
      /TPHrOWHOG+ehINmby5TK43x0q6lbhF3AMgfmA==
      -----END AGE ENCRYPTED FILE-----
    recipient: age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:10:42Z"
  mac: "ENC[AES256_GCM,data:QlqMCKPNVFiuS6dsnVhehdRZtkI1ZfDRThuorRGUcnLNm6184HWZ9YxPdw5zNXkgAWuZplK/ZiXLK1qWVjw+/VFMdAK+SFsyhHGEvynao+5uXISTxfJz0dYANx+SwxvvPRm59cakN7RQReMh5gD3PlWcNtss7yneFh1icCymfy4=,iv:DUpIOh/+aTlnapuCAhW/3BFDyP76sT/blryl+c+gbic=,tag:+OThHzizHDGvNb2bRZqeNw==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
