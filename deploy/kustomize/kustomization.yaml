# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
configurations:
- images.yaml
kind: Kustomization
resources:
- namespace.yaml
- crds.yaml
- user-roles.yaml
- env-operator.yaml
- portal-operator.yaml
- db-migrator.yaml
- config-operator.yaml
