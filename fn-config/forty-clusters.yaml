# Forty clusters in three environments and two regions. `bootstrap-cluster explain FILE --cluster NAME`
# shows one cluster's groups and variables.
apiVersion: fn.kpt.dev/v1alpha1
kind: ClusterBootstrap
metadata:
  name: shops
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  hub:
    recipients: [age1gs9f5s739d3d3mau86yz0d0st6ta6g46xwc3uqcnsfr0zqqd54cs2dw8ma]
  fleet:
    url: https://git.example.com/acme/fleet.git
    path: fleet
    auth: {copy: fleet-git}
  vars:
    domain: "{cluster}.{vars.region}.example.com"
    replicas: 1
  charts:
  - name: cilium
    repo: oci://quay.io/cilium/charts
    version: 1.20.1
    namespace: kube-system
    values: {k8sServiceHost: "api.{vars.domain}", k8sServicePort: 6443}
    before: [flux]
  flux:
    version: v2.8.7
    components: [source-controller, kustomize-controller, helm-controller, notification-controller]
    # Manifests can use ${domain}, ${env}, ${region}, ${replicas} and ${cluster}.
    substitute: true
    profiles:
      infra-controllers:
      - {name: ingress, path: /infrastructure/ingress}
      apps:
      - {name: shop, path: "/apps/shop/{vars.env}"}
      - {name: test-data, path: /apps/test-data}
  groups:
    # Upgrades start here.
    dev:
      vars: {env: dev}
      flux: {version: v2.8.8}
      charts: [{name: cilium, version: 1.20.2}]
    staging:
      vars: {env: staging}
    prod:
      vars: {env: prod, replicas: 3}
      fleet: {branch: production}
      flux:
        profiles:
          # The shop stays, since lists of named entries merge.
          apps:
          - {name: payments, path: /apps/payments, timeout: 15m}
          - {name: test-data, remove: true}
    eu:
      vars: {region: eu}
    us:
      vars: {region: us}
  clusters:
  - {name: dev-eu-01, groups: [dev, eu]}
  - {name: dev-eu-02, groups: [dev, eu]}
  - {name: dev-eu-03, groups: [dev, eu]}
  - {name: dev-us-01, groups: [dev, us]}
  - {name: dev-us-02, groups: [dev, us]}
  - {name: dev-us-03, groups: [dev, us]}
  - {name: staging-eu-01, groups: [staging, eu]}
  - {name: staging-eu-02, groups: [staging, eu]}
  - {name: staging-eu-03, groups: [staging, eu]}
  - {name: staging-eu-04, groups: [staging, eu]}
  - {name: staging-eu-05, groups: [staging, eu]}
  - {name: staging-us-01, groups: [staging, us]}
  - {name: staging-us-02, groups: [staging, us]}
  - {name: staging-us-03, groups: [staging, us]}
  - {name: staging-us-04, groups: [staging, us]}
  - {name: staging-us-05, groups: [staging, us]}
  - {name: prod-eu-01, groups: [prod, eu]}
  - {name: prod-eu-02, groups: [prod, eu]}
  - {name: prod-eu-03, groups: [prod, eu]}
  - {name: prod-eu-04, groups: [prod, eu]}
  - {name: prod-eu-05, groups: [prod, eu]}
  - {name: prod-eu-06, groups: [prod, eu]}
  - {name: prod-eu-07, groups: [prod, eu]}
  - {name: prod-eu-08, groups: [prod, eu]}
  - {name: prod-eu-09, groups: [prod, eu]}
  - {name: prod-eu-10, groups: [prod, eu]}
  - {name: prod-eu-11, groups: [prod, eu]}
  - {name: prod-eu-12, groups: [prod, eu]}
  - {name: prod-us-01, groups: [prod, us], vars: {replicas: 6}}
  - {name: prod-us-02, groups: [prod, us]}
  - {name: prod-us-03, groups: [prod, us]}
  - {name: prod-us-04, groups: [prod, us]}
  - {name: prod-us-05, groups: [prod, us]}
  - {name: prod-us-06, groups: [prod, us]}
  - {name: prod-us-07, groups: [prod, us]}
  - {name: prod-us-08, groups: [prod, us]}
  - {name: prod-us-09, groups: [prod, us]}
  - {name: prod-us-10, groups: [prod, us]}
  - {name: prod-us-11, groups: [prod, us]}
  - {name: prod-us-12, groups: [prod, us]}
