image: localhost/bootstrap-cluster
description: Takes a Kubernetes cluster from empty to managed by GitOps.
tags:
- generator
- mutator
- flux
- sops
examplePackageURLs:
- testdata/flux
- testdata/blueprint
- testdata/nephio
license: Apache-2.0
