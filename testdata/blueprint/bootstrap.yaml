apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: bootstrap
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  cluster:
    # Or packageContext, to name the cluster after the clone.
    nameFrom: workloadCluster
  hub:
    # Nobody holds this key: put your hub's here before you publish the blueprint.
    recipients:
    - age1xqxfv03fp3ym436njn09xpkz25g2ztceq233xmsv9kak9grq8upqphvtcf
  fleet:
    url: https://git.example.com/acme/fleet.git
    # Porch stores a package in the folder of its name.
    path: "{package}"
    # A Secret in clear would reach a draft commit, so the hub copies its own.
    auth:
      copy: fleet-git
