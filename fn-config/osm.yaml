# A new cluster under ETSI OSM's names and paths. See docs/osm.md.
# It belongs at the root of the fleet repository, beside the project's folder.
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
    # The hub's Secrets flux-system, fleet-repo and sw-catalogs bring the credentials.
    url: https://git.example.com/osm/fleet-osm.git
  flux:
    # These are the defaults: `osm: {}` says the same.
    osm:
      project: osm_admin
      managementCluster: _management
      catalogs:
        url: https://git.example.com/osm/sw-catalogs-osm.git
      # True for a cluster that no Kustomization of the hub provisions.
      imported: false
      bootstrapNamespace: managed-resources
      clusterNamespace: managed-resources
      secretNamespace: managed-resources
