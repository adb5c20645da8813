apiVersion: v1
kind: Secret
metadata:
  name: tenant-01-konnectivity-certificate
  annotations:
    bootstrap.fn.kpt.dev/sealed: "true"
type: kubernetes.io/tls
data:
  tls.crt: "ENC[AES256_GCM,data:It8kW526n2gYBeQt6cffzxAT9kxap/t96ot2vLGgEbNRr5zcrf6ytD8iyEajQzubLiqW9Qki3uw+9r9ObgoSABDkvoQSv3s19nUHB99O4wiyBYG+mVoX24IqpKj2f5h67uO3wTkbrhQG9hL5hJ+QQANy/4o2z/VxnW2ucZ1e0kZhWu/FMPy6UrGJNV6xVyDO8yLX5MGApDOJCCaHGJnRG71evWNrzPYN8umjDY0GQhFo+uDoymDPTGMFNh7AIvcZV2imvlImdLIt5Tu6NblFmRNTApT01KobukabkKtI/e0LuZ0gSzysMjgNlcMjLBtvgKup9BuwGPB/HCMHgTNVAwpkJFX/vdT0HyfB6IHsIG2jESVbEnXRp+qz+iyc+373Odwpr5S5O8sMP5zGF5UGeJYMImjKsXdcTXz/eb7jxbCAhyaDSd+dvga9/VqCSbVKJuEXCywR51ji1taPvgiL5tCjahdD8b4W+NO3kE93IGWOu0WHxbNlWshoafzNbJ9EZjqqieIqkJL9gp+nAyV+OzZL3AHqAp5VmJ2+9MTXWNM5dk5ngs1cvz76kOWj2R7BAYWLrKymUCEux/2oLZr1mEiX7jrn1wjp6XDofRHi0LVDeioUoGV0OXwUI0rMWh8tHBRsV8YyhCKlsIF6mwGBfWqwdHZiWePh2ZjAY75NPPq4ttcD1Cy6M5ztSGp6Ul5tOpCeu5B6ggU3MI9JdKVgI4Hr1AFNnoGMUmgVFu2WmbEoENR4GuhO4rUm/7Wv0Hw2P7L7Kb79VDFb28QNxahfyaiSp1hJJ7+Fp5XyceOlIhsFexAKov8BfFjfh1Vjq0hzRXGs6MR6/KHOIPfIiquQCvmhDTMbdfUi,iv:4VAAv5N2QgUqG/6VT/Bib0nF1D98ityaqEgdkcAmY2Y=,tag:oMWe+TZ4OWA/Zzx/NBZqOg==,type:str]"
  tls.key: "ENC[AES256_GCM,data:Dwj/Kynk34SQEUlBkp7C7DPLHD3fkMT6jNXA4MZbBEnY5ysNCXR1ShsqFvdDOMPTxGua0uHlN1NbKT9F3DQCpqQ6bVm5EcpRPHCy0K+k+wvDwBlaBkivOOeexdPcoyF7szovHOcBR9mTm0H+T9NHt5oT2EFcpkO2kyZQexzNRsZqEnAjWeDHRNFLlGPXb6e0Md7Su92ywoHjj0f9t9yrRrES/3FUhEM8yr26vqDveyQ8aNKE74aEniaPFWKjnwVRw11TkypZ682g0gLjD1sHsYdc6l4qH/TcXGltV7hdRF9i+47tEDSFgNemF31kFWN3Z+UpRjz/OL3ZFdWD3qQDJpd/Ky3pV3jsXTuMv7/DfKH1l+ksiV4tUbYk6BMzgqfRykUYc4AClevX5GYNzX/vN7gMOfi8SquzuYFwy6oLHqhAMaK+,iv:T+kPH6y821lNLhpw6+TKQ+GbpzHCGq+fqd53fiUI/p4=,tag:VVXeXopCVFf0NIAdu2XaDg==,type:str]"
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBWd2UyZFVMdDFlRnhSdEd6
      K2RSOGswYnBmWk50dng2U1NpNkVXaURDOHpVCk5GRFJleUZOaDJjQjVLYmJjcXRN
      a0liR0lMVmlhYk5XMzFlV0o5ZVhwTncKLT4gN0NWLWdyZWFzZQpYUHA1TFZHMjI2
      ZFoxRERXM0FrS0hXWEtPN3didC8vV2FJUXByUQotLS0gWWwyUFRvYjJ4eWUyeG0x
      S3puZUZkZEw4dlVOdlJRRi9Bb05ha1k2UEt6bwoc5gVYziLn8YdXqGz4Fs/5mIFh
      3Wyil2Zwo2WQGIVJITmcvi1daSPD0ukIADnQpyNu9DHUNx7XWqBXUaFvYg+X
      -----END AGE ENCRYPTED FILE-----
    recipient: age19fhqq0gdlm0jyl6388a7yuqlx56kzgtqevsh4aku54a7sd6un4fs2vvtjf
  encrypted_regex: "^(data|stringData)$"
  lastmodified: "2026-12-25T13:12:03Z"
  mac: "ENC[AES256_GCM,data:HjK0TUKhSSKrtLS2fQSAR4Hle8BXvFmZ9hPhIQx/XvIL9SPkue2P5Zv7JEB2GhHE3soF8ADypEXzxN5RSGJY/ohj1zLesfSplf6nypFHywkmt31VFurZKu7gFo7QM3oJTKb/WYVO/Lqztg+FV5/odAJXYlgrJj7KnPEBow2yKMM=,iv:Bfx1S3IAh2aWTi/9X2gsVyYA6Cp7RzkyRcPtvZkvkvA=,tag:jYrWZYRr7RI7FIbIOX/H0A==,type:str]"
  mac_only_encrypted: true
  version: "3.13.1"
