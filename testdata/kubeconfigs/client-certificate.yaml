apiVersion: v1
kind: Secret
metadata:
  name: tenant-01-client-certificate
  annotations:
    bootstrap.fn.kpt.dev/sealed: "true"
type: kubernetes.io/tls
data:
  tls.crt: "ENC[AES256_GCM,data:Y9tsacjbWtv1vayNBXl6Xs5WuSXTxQ9GTZcQQLIe1dM3QS1slojo7bIv4HraAcs/uqu2XMaclu9ZJj/ao6HhNBYMiLZqJfKv30f8cy4KaMVCdOnrTqvXQ0y1dLSkuGQYQ14XjS82HzqptF4cwiBVrkFQFhmtgY/FA8jBhTxErH9L/XCxaFG6aPX0MsYs9+uZLQ9Wnlj3HZIqD3vdKy//pCcWdi5b/3xx39LdygIrL/P5+/PTYB8mlWgWBgu1/+DeE4bjx4SWXz+5Jh2XkY4lnBBrNndoTVkkDT6f1qmjnH+2AF3uzfw92i2O3DRCScB7ixGRLIca/lR2NcKxqG5p9QEgpYwLe8yMcOD9q0kjmX/kt2ir/RpRH6zs7ex1s5+pUAZdEbC2kL1laxIfU+G7sKwcBlR+C9rYaXSnypBgMGmO32ZSrRS3yW/gEGFVx+3y7DSpQmNXjctMnfhbbaN8NXN+LaTQCZjU378ToQs5A4ftRtQO+N3tkTidFFZJ0lsijtrStW9st6zSe683EAmhGjrSL+W+emVXmj2r1JTv1MKusjTGCz8SMwsUemvuMXJhMSxx7fhMnXWDlizsEjRFDVbq+rIW83sxjBMQF8IHVSGlkACByQrmQRF1e3aH60kxOwTTm4r0dJN7mW4+h8JI21cfs1Z0Q5EKBZ+SQ3kPMhTcKGPKoCjib3BRX9z5Xz2vHCcQ7DcD9iiidvZEGYHAy22LP2Rp1s9ufiWVi8Av/l2BGlGD/mjO9VzcMrxsrs/XV+wp1Id5IMJEKk5gUC+U92mWR7xJfuHKZdAH/w==,iv:z1ekgBqd2AXIxTOKI9gAVpC2zwN0NOB+cSZHhaxPXns=,tag:tR59BkzSyQSoE3rL26UaRg==,type:str]"
  tls.key: "ENC[AES256_GCM,data:7pkaSaSwdJklHw4pL8sU/5nB+jyjv9Plz0vSuofRmv+474vtGG55l3KpkHo3xLIK1PYeHSyY/jVWQYlE07hrPCUmI1aoqdnsq1kAo6a+DOeh4DrV++mlybuk069aL5T8EMEyYgHaDpveIiQwR+P7y6R9ucZF6zJ1k4OmJZnRW+Jp/FoV3UatD21bBsYcMnn1mHatAJQ6ZihVCslTBQvjkD3isTTwA/FbbMg40sS6Q1PB2voiwgo98tblO6w3BgccRsmXHdlIo3TsL4z4sjnwPgtI1E9nQCAbhrOVsDYy58VbXGNTc7chnFAaLNryaEp+qIo3LkqA9Jm8aclnGy6iFnIU8oh0JorRlnzzo3BwgwTmCIR7MgevgPHljqQvEYAMy0tdWFBSdqjqcFnFZiBFUf6VrJ6xq8SH/cvw1AZ09NgJRjnQ,iv:VNxyl5whPhI2OHNbsciFxncW2Z851drywRJLDSRzNZ4=,tag:bF9WQCkTHKuLBKaanBss2Q==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBSSTNRUE9RbVY4VUxWZ1VV
      aGJzWkpLQ0tIZzZIVlh3eEJPMTFSMVBMM2tZCnJObXlaQk5xKzJsVnJJOWZnaG90
      ckZTZGhIVklXTEE1bnU3UTVQNVNoTWsKLT4gIz4tZ3JlYXNlIHFdcClSZXxaICNp
      VVJbCmtyYmlMUjE5Z3B1dllqTnd1VnlYYUJqNnF5eTR3T3V1ellZNWJiam1lNi9J
      aE9NbW5OeXZJS0JteXEvVXpuNSsKL3VsZnp6YTVsc0EKLS0tIFpndnpQdEV2Zklp
      S2lRdElnQ2FyQlhVUzM5dENWa1FXcWE2eW1YeXFoaUEKbwmZjA7EvsoH8lppnQYK
      ouhFMF4ktvYKdDKAuJIfOKQlDMtDLcv+qIaAWgv1gnQw0r1RW4g55+hNzltgX1I1
      tA==
      -----END AGE ENCRYPTED FILE-----
    recipient: age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:03Z"
  mac: "ENC[AES256_GCM,data:LHNzgmIMo9SAXEimOvg7I0G6UTmKgVolzj9qUPhqaiahzstyB8uWrphRqYTh/LVcnhLgRy+FWCeugR5OvqbzKYOLnj3IrSaN7Z0lWc/neaY/3RvoiUGKLbMR2Jyb7Eak78W+jDJwkBR59833fRCVQrzo0i7UZcvhCJtIlN6kjPA=,iv:TaL+fxjcuPmmQVbqxBdQg538T92WhmNeCjKSEwlqUOQ=,tag:2hOZ61A/TniqJwQQ4jEwPQ==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
