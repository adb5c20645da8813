name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  REPOSITORY_IMAGE: ghcr.io/${{ github.repository }}

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - name: Test the optimised image and the installed crate
        run: scripts/test-release

  build:
    needs: test
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCH: ${{ matrix.arch }}
      BINARY: bootstrap-cluster-linux-${{ matrix.arch }}
      CONTAINER_ENGINE: docker
    steps:
      - uses: actions/checkout@v5
      - name: Build the static binary
        run: |
          built=$(scripts/build-static)
          cp "$built" "$BINARY"
      - name: Check that the tag is the crate's version
        run: test "$("./$BINARY" --version)" = "bootstrap-cluster ${GITHUB_REF_NAME#v}"
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push this architecture's image
        # An image name must be lower-case, and an owner's name need not be.
        run: |
          image="${REPOSITORY_IMAGE,,}:$GITHUB_REF_NAME-$ARCH"
          scripts/build-image "$image" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA"
          docker push "$image"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.BINARY }}
          path: ${{ env.BINARY }}

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Join both images under the tag
        run: |
          image="${REPOSITORY_IMAGE,,}:$GITHUB_REF_NAME"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Publish the binaries
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum bootstrap-cluster-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes \
            bootstrap-cluster-* SHA256SUMS
