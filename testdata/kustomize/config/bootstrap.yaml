apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
    config.kubernetes.io/function: |
      exec:
        path: bootstrap-cluster
spec:
  cluster:
    # kustomize cannot keep a generated key between builds, so this one arrives sealed.
    key:
      seal: edge-01-key
      recipient: age13u29q6svy3mvzmgs2rzl3uafspsqmmykk4p74aykeyxsskzjgvwscy0043
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  # A generator sees no other resource, so the output of `sops encrypt` stands here.
  sealed:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: edge-01-key
    stringData:
      age.agekey: ENC[AES256_GCM,data:ylEIfHSpyYPxkBZmiHbVlAaBliGTzP+xmgRAj3VzVGpB0Gfpe7k2Q6R2bX3XiywB9Hpp4uEeWrOWECLBJTu4p2G7JU/x0uTYIa8=,iv:KVUndSZbqWm5IIXPM5f2EHNyxyzU1qnCd35cxXFLFCw=,tag:9GVK+PZCHBTfmx0QsCEFaw==,type:str]
    sops:
      age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBuN3c3REJuRW1KV01YYmdK
            ck1zWmVCTEFuVDRWbWw2Q0s4RmJsYVFFQlQ0CjRkNkNlV3VscTBPajlldWJyUng4
            ZVFxSFlWOTkwd1dkKzJ5Sk9CRVlNbU0KLS0tIDJZZExxdlM1RmI3NTBFcXE1L1Vw
            NVIrZEd5NW44VVZNa1l3MDFsWWdVNVUKCODJ/4SIcU939285+aNey4LSE/i9ihtB
            FK8loDErncNFBl+I2tU61DVtxjxt0qtsVsNM89UWAxeph/GOxoouhA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
      encrypted_regex: ^(data|stringData)$
      lastmodified: "2026-12-25T13:15:27Z"
      mac: ENC[AES256_GCM,data:sLuh1WKUlE2nJ44wCJKrmkBa1M+RXkhZC7G0OwsZPxpo6Yg4LeOA4ksJbrdFrhPMktxAEVvovQCZykIkLl3MLkB1sBosLwaVGqSkS0HP3x54JpoQR2k7wa8FKU/NDEY1QZCUA22SNiY2tX15oVU22OLHZJ15S1H9jOly7yAS5d4=,iv:cFep6xJlo9bY45VDCiKQoztdxxQAzX9pmLp/MEh+LDo=,tag:3pKicw1lY+R2FWt+BK+z9g==,type:str]
      mac_only_encrypted: true
      version: 3.13.1
