# `bootstrap-cluster seal` wrote `sealed` and `generated`. Nobody holds the key that opens them.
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
  # The steps carry their objects, so one build is the whole bootstrap.
  delivery: inline
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    auth: {seal: fleet-git}
  flux:
    # The folder of yours that the cluster syncs.
    sync: {path: "/clusters/{cluster}"}
  sealed:
  - apiVersion: v1
    kind: Secret
    metadata:
      name: fleet-git
      annotations:
        bootstrap.fn.kpt.dev/sealed: "true"
    data:
      password: "ENC[AES256_GCM,data:X4Blhea/qzRHTRe5EeG/YBsqDLMqVKUe,iv:K8WwflyB43mb8tnIECOOXQxTOlkI9yufegp1/E3k3ns=,tag:8xtVlVDXNYq7oKsBTM+cNA==,type:str]"
      username: "ENC[AES256_GCM,data:bEQv1A==,iv:ERsVWxF1C9BEvVekSgpm/xnlMK8R94Hon1Gu0rltHbM=,tag:x+kVBEMkzsNW+D7FMJehrg==,type:str]"
    sops:
      age:
      - enc: |
          -----BEGIN AGE ENCRYPTED FILE-----
          YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBMbkN3U3owTjVieGdSb2Fm
          akFXaGxDZzZmV25FVnZaVUNXNmlURW8zT0JVCkNDWk5QSlJUb2Jyc2MxYTRDNVQ4
          TERYSHdKa3hUdjYrSFVBaXBoWGhMMk0KLT4gLTYyayRcLWdyZWFzZSAubCEKeWVs
          ZDVLQVRGY3dLcVJzQnlxS0pGKzRqZVpzZDNlQWR3T1R6cFF3QksyblJXSGcKLS0t
          IFJ0WDQveXdUaHlUaGNyNXJkMXQ4dU9MbGZMVG5jSEU3VW9TLzM1cUtHV2MK+tbc
          Noi31Bq6VUCi7KDE7p7+q8zr97IXPD1jKXKxQeK7ZN1/I5cBRYBOf9jyNxVf/uhc
          RGKIauSXqtb0I6dbqg==
          -----END AGE ENCRYPTED FILE-----
        recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
      encrypted_regex: "^(data|stringData)$"
      lastmodified: "2026-12-26T07:27:40Z"
      mac: "ENC[AES256_GCM,data:w5k9KlhVKR5QI4RZIlfSL0oh1WHeVSq/5zmTzbBoev/ualI+ye1dogD4pJa7hoJDV23N8tkkouainGDAvHYN5iDFEB0PGD6lpYl+FEjkyR7kN4QHMIWe6smgIkPo2Wu3hQWr+P2EQuW/kpSM+tUfO9gwAxMY4XLiyfaACdfHfIE=,iv:+kZldYfrwX+G9zqVhoTjYfqF8lsgId7oUSwUuvlBK6Q=,tag:EtD58LVcNsdC4LKaYOsBBw==,type:str]"
      mac_only_encrypted: true
      version: "3.13.1"
  generated:
    edge-01:
    - apiVersion: v1
      kind: Secret
      metadata:
        name: edge-01-age-key
        annotations:
          bootstrap.fn.kpt.dev/recipient: age1jcdj9374yhs5v4xc6h90v98edu4u9q6f2vgq96q4sgw7wmyqy5nseds9j0
          bootstrap.fn.kpt.dev/owner: b158623d
          bootstrap.fn.kpt.dev/id: key
          bootstrap.fn.kpt.dev/readers: "1"
      stringData:
        age.agekey: "ENC[AES256_GCM,data:5svj8o8Ffr0GAzxIlhfhDtnEyC81cUFRvpX4NGeuACBFduzbpLvkOsr9WNHg3RplgeQVl5E+TZVllR+wXHnMcxUo4BQQRLGpWd0=,iv:AXhLPq98hL6GhiLQ2rtLVGOB0Y0E7YhQY8BXbvQLATc=,tag:YPHeJlRj8+hLY8SkJtGlmA==,type:str]"
      sops:
        age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAwTzRvcXpHbUdoa0cvNDBT
            a1RtUTFvUkhBNlFzQlEyR05DRExaNk5WNzNBCkswQ211SnF1Sm5lRjEvVnRLNzBR
            Tmg5QVlGMmEyVWpDMzJpZTc5OG9pVEkKLT4gNHpCMXFoOWgtZ3JlYXNlIEVcIGRp
            SDtYbjFfIFdLeCA5RntPfEk+egpxNXFiTWc5L1ZBeGdxL0hmcGMyQUVRaGllT2Ez
            OG1nY1JDQmIzZlNPR0pLMGg0MWRIOEs5anZzNURGOE9LTGphCm4rbUxSUU1XQzJm
            ZjdEYVRLWnlVMjRFLy9iZXkwUVVLVW9wUHJRCi0tLSBWdjFuQzdtZUE3S3Y4SHRv
            R00zMzNwVGUvQjRxRytUTWkwdHhEZm1wbHVRCmoUWssu3YeBtgO1/IiChaCSywrf
            hwbQ6v7q4Lm+CvGwqWVp8mxhL0aECW/rBPB/a3yqTnvDRL1P68xkcDpGYdY=
            -----END AGE ENCRYPTED FILE-----
          recipient: age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma
        encrypted_regex: "^(data|stringData)$"
        lastmodified: "2026-12-26T08:09:27Z"
        mac: "ENC[AES256_GCM,data:GSXtdqoEbfxckui6hqzC6eQMycdHoHQwa454c8KD7qj1QdSlm3s0HnK5UKISKsJYdeYZAvWbBhbNEDi/+DWGKTlrJW5rJkijUWoYSpmTKYdXVzxGafVOXdRicHu5O6qIKEjzNqS9AE2/9nk9nNr1wezmRoErfWb1m5XUDDWhmqY=,iv:KMbrvyKxR3WsyUH7dr/bZCqBADqcjsklvVZABwS9yYc=,tag:iDJdgD3moi4OMLbC8BtFng==,type:str]"
        mac_only_encrypted: true
        version: "3.13.1"
