name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Let the tests' rootless podman create user namespaces
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  controllers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - name: Take Flux's controllers from their images
        run: |
          mkdir "$RUNNER_TEMP/controllers"
          for image in source-controller:v1.9.1 kustomize-controller:v1.9.4 helm-controller:v1.6.2; do
            container=$(docker create "ghcr.io/fluxcd/$image")
            docker cp "$container:/usr/local/bin/${image%:*}" "$RUNNER_TEMP/controllers"
          done
      - run: scripts/test-controllers "$RUNNER_TEMP/controllers"
