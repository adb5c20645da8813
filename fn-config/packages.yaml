# Folders that the hub applies to a new cluster, the first of them before Flux.
# testdata/packages has all three. With `staged: auto` in place of the list, each subpackage whose
# resources carry `nephio.org/cluster-name: edge-01` is taken.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: edge-01
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    # No age key for the cluster, so nothing is sealed and no `hub.recipients` are needed.
    key: none
  fleet:
    url: https://git.example.com/acme/fleet.git
    # Where this folder sits in the repository. It prefixes each `path` below.
    path: fleet
  # Leave it out for a cluster that runs no Flux of its own.
  flux: {}
  packages:
    staged:
    - name: cni
      path: staged/cni
      # Flux's pods cannot start without a network.
      before: [flux]
    - name: monitoring
      path: staged/monitoring
      dependsOn: [cni]
    # It comes after `monitoring` by itself, as that package creates its namespace.
    - name: node-agent
      path: staged/node-agent
    # A folder of another repository that the hub has, from that repository's root:
    # - name: config-sync
    #   path: edge-01/config-sync
    #   source: {name: staging}
    # With Config Sync among the packages, this points it at a repository:
    # rootSync:
    #   repo: https://git.example.com/acme/{cluster}.git
    #   auth: {copy: config-sync-git}
