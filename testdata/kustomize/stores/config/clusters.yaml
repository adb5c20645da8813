# Run `bootstrap-cluster seal` on this file after adding a cluster.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
spec:
  clusters:
  - name: store-001
  - name: store-002
  - name: store-003
  generated:
    store-001:
    - apiVersion: v1
      kind: Secret
      metadata:
        name: store-001-age-key
        annotations:
          bootstrap.fn.kpt.dev/recipient: age1s0w02w35zdrgmuun2ta5rul0ck0yqwzjlyqn9k3q9t2td3hpdpdsvz2jl4
          bootstrap.fn.kpt.dev/owner: "67647c31"
          bootstrap.fn.kpt.dev/id: key
          bootstrap.fn.kpt.dev/readers: "1"
      stringData:
        age.agekey: "ENC[AES256_GCM,data:9QwIjaEnjxd19r5g6RcS9bXYV1tJnalVeu+/cmqc6o+vIAMe3U+3LMmjs2EbtR70YSGjAtFmidlO7Xvda7syHCaodwZiY5bai2Q=,iv:pg9UXgCqal2xYHrhZ+3LRo7Jm0FWu7Wu97AnHjXeMJE=,tag:5OX62DUv1jXqAGpYIVdzlg==,type:str]"
      sops:
        age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBKZWc0U2FlcngrbkgycTlF
            WnJPczlHaDY1Y09CQmo3ZkF2Ny95b0RrTUVnCkZjYTR6cngrOS90eGF6c3VPTHdM
            WlhBd3pDQUhibjBML3Nmdk9uTml3ZU0KLT4gSnZCJi1ncmVhc2UgVWdHIGBwRV4r
            TEgKRmxoS0h2OTVUa0VKNFNWT2RsNlVtWFU4UDlOZk42N2FmRzJST0oyZ2FPNjdt
            STAvb2hnN0U2TG9BSlNPZ1pVVwpzWW1NRkpMRU9iOGRYYTNyUHcKLS0tIDNLT3JW
            ZEdmOWtGMHEzcjNHWnA0OUtTaFQ5Q1JYVW9ud21ONEY0V0w4SFkKd6KQgM1Ovgvl
            KF0bpKYug3sxY7rANQghzWA27WA7pX6ZZLzhxgStRfb2dEUPwnJKdMtbSt0iRJyZ
            K9pDBJhV0Q==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
        encrypted_regex: "^(data|stringData)$"
        lastmodified: "2026-12-26T08:09:27Z"
        mac: "ENC[AES256_GCM,data:EBfCJ0ePVZon96uDSHqKSbcr7tei4c2nSLmm8G8bJmH0dBeneRHvSOB0bY/qBDF0lGzJq8XI7ei0zBMpM0g+gNADwN1xlXUbm8LFM61EYCjePvlJ2wHMX6TrflWfjURiW2mDfJ2AWBvxkogKbttIrhod4Yo/5eTBitOi29m3waU=,iv:sy5oFcGQU0uttaRmhiP2b231+RQS9aBP/BSSBBYI/xI=,tag:8Z1XmSbIwd8oPFGDGhNalA==,type:str]"
        mac_only_encrypted: true
        version: "3.13.1"
    store-002:
    - apiVersion: v1
      kind: Secret
      metadata:
        name: store-002-age-key
        annotations:
          bootstrap.fn.kpt.dev/recipient: age1ha9za92j4gq9q0jzv4l220l7ssfqy5wyn6spj5frv2r456x5senqezejlt
          bootstrap.fn.kpt.dev/owner: "8adb8c37"
          bootstrap.fn.kpt.dev/id: key
          bootstrap.fn.kpt.dev/readers: "1"
      stringData:
        age.agekey: "ENC[AES256_GCM,data:sPuTuRjmhOTmW1KdAVKlsVKoGjFNrNbH11+IyKBvMyvxgk2RDgB0IU1tq176QgRGJ+rzotar85gR+xcDQ2SLo5edFaXMS6j8kjc=,iv:OGJXEON430f25+81ecZNBjX3DaCwpoKLLlnyK7C9UWo=,tag:B/adZV9FwpTUgbUvMResZw==,type:str]"
      sops:
        age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA1c0lNbEhad1Y0Y2d6ZUp6
            NUphMjh6Sm43MEM2bEVyNTk3ZFNYTElLaFZBCnlFNjZLc01yaHhJd0R5akk4WUlK
            b2MvMEhGUFFIQW9QUmZkV3pGTnZYaFUKLT4gLVotZ3JlYXNlIFY0dSB7IFtjO3sn
            S1IKMWpIeklQQ0tqdXg4NVArMzZQbXhNd0dwWGl6UDhtZWt3aTZvRURvMURHeFhK
            QjY1ZUVXWk85UGt1ZHRxYTFCcQpZOUlFWFhQSGhpN2s0NkExZEJtMTRwVHBwdVNy
            Q0ptZno0MjQwQlZsCi0tLSA4YW0zYUJ1NVZQVWw1MlBWTFZCampGM1RiRC9XMjhW
            SHRDVm9CNjZFcm9BCnkVLS7VAjf6RwBn6hw87TNhZqKT4D9SqqZZVYKf067VUkWe
            wfuzo2/SHn17Ysrvl9JqLZE8PjTsOtnaaeHWswY=
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
        encrypted_regex: "^(data|stringData)$"
        lastmodified: "2026-12-26T08:09:27Z"
        mac: "ENC[AES256_GCM,data:bBbEO7J4qZAcYvp8c+pGa9Hs/YJEp13b7hJcDXxzIJF9gkB6bP1Vl6j2wuxPVlUcO2W2HnVtoHF6bkIf9GVdwd1zPjs/cUxuuaDruC1BxY9PlKSMz1X2FTfH/erei4KKLbSYiLcwPsp96pTHmrmXMYuxEo+f3MV72rfPineuW60=,iv:U0pWA/5V9sSuDL1TEGgg6VWxamJnD9UqJyLeMQbASgA=,tag:idE6g3GT8DBlDfkUum/yhQ==,type:str]"
        mac_only_encrypted: true
        version: "3.13.1"
    store-003:
    - apiVersion: v1
      kind: Secret
      metadata:
        name: store-003-age-key
        annotations:
          bootstrap.fn.kpt.dev/recipient: age1lydq479ar6ycvtw6xuw3qw7s9rf8d5pgw6ld0dsk2z0grrja6ydq92uf3d
          bootstrap.fn.kpt.dev/owner: "0faf6b88"
          bootstrap.fn.kpt.dev/id: key
          bootstrap.fn.kpt.dev/readers: "1"
      stringData:
        age.agekey: "ENC[AES256_GCM,data:ZIX7PQOFUHE6h6XameHqs52dKJwUsxvnNcJEsxiHOKVpsBSAQgAiaC0erTSVnWEbqrGbWyB42TZc4D504iBFVJomLB1QbWc4zsU=,iv:JHgRQdGQl11rzF2pJDOtItQn8N07D5sW07euzXaOQVU=,tag:UcTcfbpCQcPevTZ0SqOu2Q==,type:str]"
      sops:
        age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBYSTlvazdySW5GWjVNL01D
            aWV4dWNmSU82bTViQkZPZlpSRUxQQnMwRkc0CkFidmRqTGQyNFcyaUFReUxyb0lp
            eHRLQ0lwT3ArVTM0UWw1ZUpwNXBmT2cKLT4gR1ppLWdyZWFzZQpTNkJnWTROZjcx
            dm1jYmdBT21OSWRyc2c0djZtL2Q3bzZSSkEwUE56OTAwajVoa2ZDWGxhMmdjeGdP
            cEdZayt5CmI2akcrcmdzNU5YM21PZ3hyZktMc2dBZjlzbzlTMnpGMUxDVTd1YURZ
            Y3R2eW5yOTVQKzFvWEEKLS0tIEhoa2FmTHc3VGdzSlNWaytWU2pyN3JVMW9JS1oy
            YzBUekYxV0VQTS9iUVEKUcXStAswbtnukhOoo+sUxNjQvQvfH9qlDvYmu8wfln8Y
            DU7/0fbTGXmc1J8WVnX/JMEBRgeCJMTbbfy6cOmikQ==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
        encrypted_regex: "^(data|stringData)$"
        lastmodified: "2026-12-26T08:09:27Z"
        mac: "ENC[AES256_GCM,data:OBLFrf+C4nPxGmYtFPkye0SpmE57tAkna2MUYVa5zsDzFiQcoMfcEnzSL+dh1ac9IYfHWD12dCJ8LDWxspaTmqQgAZlRNQhA9hjnXNOaUcPFWS0QYKxF73MK5g2GkyxP9gBYUXn0/CJL/94crRRvNr7aMxfUueYDjutdDUwJMj0=,iv:o9vfvaw6U+JmlIDZJ++zBqJKbff32xhSFdI5yiTksRM=,tag:HMeXrA185LBwQ6lPOdFGqQ==,type:str]"
        mac_only_encrypted: true
        version: "3.13.1"
