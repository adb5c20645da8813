# Makes kustomize follow the references between steps when it renames them.
nameReference:
- group: kustomize.toolkit.fluxcd.io
  kind: Kustomization
  fieldSpecs:
  - group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    path: spec/dependsOn/name
- group: source.toolkit.fluxcd.io
  kind: OCIRepository
  fieldSpecs:
  - group: kustomize.toolkit.fluxcd.io
    kind: Kustomization
    path: spec/sourceRef/name
