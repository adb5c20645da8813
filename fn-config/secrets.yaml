# Secrets that a cluster needs before its first sync. See docs/secrets.md.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    # Replace it with your hub's public key: nobody holds the private half of this one.
    recipients: [age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  secrets:
  # The hub copies the key `dockerconfigjson` of its Secret `registry`. Nothing enters Git.
  - name: registry
    namespace: shop
    type: kubernetes.io/dockerconfigjson
    from: {copy: registry}
  # A map renames keys on the way: new key, then the hub's key.
  - name: dns
    namespace: external-dns
    from:
      copy: dns-provider
      keys: {api-token: token}
  # A value of several lines needs `seal`: put a Secret of that name in a file beside this one.
  # - name: wildcard
  #   namespace: shop
  #   type: kubernetes.io/tls
  #   from: {seal: wildcard}
