# A hub with Flux's multi-tenancy lockdown and workload identity. See docs/hub.md.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    namespace: team-a
    # In team-a, with the keys that Flux reads for workload identity. No kubeconfig is stored.
    kubeconfigConfigMap: {name: edge-01-identity}
  hub:
    # Replace it with your hub's public key: nobody holds the private half of this one.
    recipients: [age1xrhwgmfpvnu7e3dnf7d5m08rnsck6xhn7fy0dsudctvr6ylnwstqg6vfa7]
    # With --no-cross-namespace-refs, the source has to be in the steps' own namespace.
    sourceRef: {name: fleet, namespace: team-a}
    # Flux impersonates it on the new cluster, which must grant it cluster-admin beforehand.
    serviceAccountName: bootstrapper
    # The controller holds the hub's key (--sops-age-secret), so team-a has no copy of it.
    decryptionSecret: none
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
