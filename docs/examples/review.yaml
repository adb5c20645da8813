# Save this as .github/workflows/review.yaml in the fleet repository. Set the repository variables
# to where you keep bootstrap-cluster, and to the tag that your team renders with.
name: Review

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          # The checkout is a merge, whose first parent is the base branch.
          fetch-depth: 2
      - name: Install bootstrap-cluster
        env:
          URL: ${{ vars.BOOTSTRAP_CLUSTER_URL }}
          TAG: ${{ vars.BOOTSTRAP_CLUSTER_TAG }}
        run: cargo install --locked --git "$URL" --tag "$TAG"
      - name: Install flux
        uses: fluxcd/flux2/action@v2.8.8
        with:
          version: 2.8.8
      - name: Say what the change does
        env:
          # A reviewer accepts a deletion by adding this label.
          IS_ACCEPTED: ${{ contains(github.event.pull_request.labels.*.name, 'deletes-workloads') }}
        run: |
          flags=(--base HEAD^ --markdown)
          [ "$IS_ACCEPTED" = true ] || flags+=(--fail-on-delete)
          bootstrap-cluster diff "${flags[@]}" >> "$GITHUB_STEP_SUMMARY"
      - name: Check that it is rendered, and that Flux can apply it
        # A deletion that is not accepted yet should not hide a mistake.
        if: ${{ !cancelled() }}
        run: bootstrap-cluster check
