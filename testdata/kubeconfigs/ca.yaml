apiVersion: v1
kind: Secret
metadata:
  name: tenant-01-ca
  annotations:
    bootstrap.fn.kpt.dev/sealed: "true"
data:
  ca.crt: "ENC[AES256_GCM,data:vxz7g1a3Sfov3Rk7OrWRYtKyJS4FBhnfCCz+0qpTojcmON73HYo3tzjMHtOUJd/oyUzM92B4Wm2cGiTB9uBNW22aaOtjSrgl2+ODeeK7oxbVjdxbq0aFO1IXLn5sBW0DGt4HZnmwc6TdLVs6CxdNfvfYwVGm88lGF6Dnswq0PQsCNJ/mm6S4nYqZ9RkjpfZ0+Q67AcAzM0dYhqTilyovI3qQvs7hTrvSM7C2NDUelrTiVD2oE7i2IaXG3VSiDPGi6gLwiGofmta+dCURg5KNMlxzlXo7FCtfj2UlzvNI/fWRzM6090TLl/mMu7eFNSznPtn0qTfQ+1i3G8JKU9EtCINSrzl35OYB19X8ro2V4+hknZ7YGHsPDbGdAcztpyZjVV3agCq+dQCcf5E2F8QIwhn2nzm4iKdpmAzgUaTnpp7Yz2aqMIcH1WUTU/LJwONqWKbEX13wXJdNa74j6a5JrrRt/+nTYU0WJG3zAOI2PcBqqW1PstruSIFtVKcyOw908l7G1pFz/URHxGf89LySy81alyTkNWOdkMvXYccU6cfLTkvSNXSZwqDSeR4oZ1O3qjA6/VI9zN922rp5DTTViTbaZw6ZXMy9Y5U7KjMqafLYu4GMvbVTgYKE+6MkKj+Vbe8vVYO/hHfkonhDJ1CsCpM0reTIWACEZlwqHvHE8YjUOg57dWXMhLbthDj6hdsynBG+8vfD6KHuJ7A/n7SVTYd7eKa5s1K2wZSZ7mKvOHqUASk+sJyDBbRry7W2URjNcNl3SApJ639zmFx35I1gXeKY1D2dgCA7pCrOWzM8hN8t+PhWWUfPPM0XRSpy0V3xoNA3c4VG7jW8EQ+bNLe/2y0UGH/pw5Gm2xFQGhQR/MLljfIAtGQ+Pr5n3vBojTqcmwUULPCdGMMYDuF8gDXlvydx8re+fVH8mvFzKtNaprb/f0Q2GEuz3A==,iv:3NxH22urkFD3nx5PXVtCUxdp/igIye+ymryjsew8kS0=,tag:DnClN7DABMBw53M280mOfQ==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBiaWRxaWdKTzNma2Q0a1lO
      cHh3SlJEd1AzRllhWFJrdGNUVWRpTGptbXlzCm1TTWMwWlFJUk9oSko3TzBNbXl1
      dkMvaGVzK3R1U21BcHBjenpXQjZyUFEKLT4gVC0tZ3JlYXNlICtBJ3lMb1YgMHAp
      IEJzeCsiCmkxUmFza1J2TXNuNW9pSjAxanc5NzUyWjJQdEFyZVd3cUppeFpGWGNG
      UjJzU1U1N2R5OExXckNuZm04WnJxSXIKcCtBVFRqZXRodVI0QW50TGFlYTVqQWsr
      NjFjbVF5VU45TmdleHM4c1hxdEFvSHAwOGgzZDRobkZTdlRxSFNsaApaUQotLS0g
      d0drS25wL05LVWl0VmFwMG1hWXlXMmZ6NzIvNUd5Y0MxS2hPYXFML09IMAquC7dA
      dSgPgKZTlvthlc48mcJGxb+SWtIn8p9GKGkhQeHFaOlqgxzEF+xttr4BQYSWfvvu
      p+2sJ+tMeGYgwVMc
      -----END AGE ENCRYPTED FILE-----
    recipient: age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:03Z"
  mac: "ENC[AES256_GCM,data:m8PcOJQ2j8lYQ6wD6TSLK2bqgcf758/cfRdLzJcfmcG2FfEVFb/O4ppjF4hSWiTS68SGNsJ/kPIXeMQzi01ml6cR4Dn1vKRDFUGwjZDTY/XPBz9DCzusLr2gCPeRU6OH+3DxQkNTWvVChVULqqIWGi+L2o4yVy/LygVqh3oPmlU=,iv:luuX87gA/1hg8eRVfb6qwec5/V/JrPEz3gSOh37PDyw=,tag:J3fFEvAtTMMEocshB3GA8Q==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
