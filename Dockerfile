# `source` compiles the binary in a container: `docker build .`
# `host` takes one from the build context: `scripts/build-image`
ARG BINARY_FROM=source
ARG RUST_IMAGE=rust:1

FROM ${RUST_IMAGE} AS source
WORKDIR /src
COPY . .
RUN binary=$(scripts/build-static) && cp "$binary" /bootstrap-cluster

FROM scratch AS host
COPY bootstrap-cluster /bootstrap-cluster

FROM ${BINARY_FROM} AS binary

FROM scratch
ARG VERSION=dev
LABEL org.opencontainers.image.title="bootstrap-cluster" \
      org.opencontainers.image.description="A KRM function that takes a Kubernetes cluster from empty to managed by GitOps" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}"
# kpt and kustomize both run functions with `--user nobody`.
COPY --chmod=644 <<EOF /etc/passwd
nobody:x:65534:65534:nobody:/:/sbin/nologin
EOF
COPY --from=binary /bootstrap-cluster /bootstrap-cluster
# Porch accepts only a numeric user, and runs the entrypoint without arguments.
USER 65534:65534
ENTRYPOINT ["/bootstrap-cluster"]
