# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: apollo-operator-view
rules:
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  - apolloportals
  - apollos
  - apollobackups
  - apolloapps
  - apolloconfigs
  - apolloconfigmirrors
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/scale
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: apollo-operator-edit
rules:
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  - apolloportals
  - apollos
  - apollobackups
  - apolloapps
  - apolloconfigs
  - apolloconfigmirrors
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/scale
  verbs:
  - update
  - patch
