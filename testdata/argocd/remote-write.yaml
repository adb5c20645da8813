apiVersion: v1
kind: Secret
metadata:
  name: remote-write
  annotations:
    bootstrap.fn.kpt.dev/sealed: "true"
stringData:
  password: "ENC[AES256_GCM,data:tqENyoi9u2t3dA6w31YJA3icjiqO9dM1,iv:cyhhar38Wdb07wI6D1cjR6Qc1YxHeuh6Eop9iO3n5jE=,tag:Oa/fqm7maMLDMfNc/wHGkw==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBURmVUS2x4eEtxZEVkbkJF
      SU1MeFFmMFV2ZDZIb1V5OUVUeHYxOGZpTWljCkdjSFNNMTlGa3psaGwyTFArdjFW
      SndwZ3RtU0M4SDFLeEUxY2tBQlVONFUKLT4gZ3FaLWdyZWFzZQpPR2hLelRsMExi
      T09GbDc4RDBwblJEZVc2d1ZGZU1zTnh5MllwODl3Rm5sTU14K0ltWjllYnNyRUNN
      b1hSMWczCnhmZ2tLUVo4aElFCi0tLSBaVFpRbmdqN1U1UjRjSGdYMW9JRmJBcUhI
      Z2djbXdCVHc3T3A0aVh5WDAwCsUIdknAwbinrBbyAcY9GAAIGwuF+yZOMlJz2Etv
      pxX/ZB5nbmnDMg83nDV+9ZlEPUlUxL3mHIzp/cAcQZqzZto=
      -----END AGE ENCRYPTED FILE-----
    recipient: age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:03Z"
  mac: "ENC[AES256_GCM,data:ob1yAk7/cmHJCYd/i6MCMcx0hR9HHUoDCUnv7201DeluviyKwcaCsOlgd1QQiF0myisdGGhcRWLlG+ciu4RJ8dsnzGL+UNSgMWvVGeky/BKav599G2//4gTC1LMUOiPF7eGvpkhUN9lwyYnfVEQWwQEu5V92jN9NfFxXmZ4KUyc=,iv:fwM8Y0fm9HfQJLZwWhprul/WTTuVSy9209bawx7OYmI=,tag:Sr9E55L7gIYINJD6l5hDzw==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
