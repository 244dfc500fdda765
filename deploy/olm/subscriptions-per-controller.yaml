# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    pod-security.kubernetes.io/enforce: restricted
  name: apollo-env-operator
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: apollo-operator
  namespace: apollo-env-operator
spec:
  displayName: Apollo operators
  grpcPodConfig:
    securityContextConfig: restricted
  image: localhost/apollo-operator-catalog:0.1.0
  sourceType: grpc
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: apollo-operator
  namespace: apollo-env-operator
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: apollo-env-operator
  namespace: apollo-env-operator
spec:
  channel: stable
  installPlanApproval: Manual
  name: apollo-env-operator
  source: apollo-operator
  sourceNamespace: apollo-env-operator
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    pod-security.kubernetes.io/enforce: restricted
  name: apollo-portal-operator
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: apollo-operator
  namespace: apollo-portal-operator
spec:
  displayName: Apollo operators
  grpcPodConfig:
    securityContextConfig: restricted
  image: localhost/apollo-operator-catalog:0.1.0
  sourceType: grpc
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: apollo-operator
  namespace: apollo-portal-operator
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: apollo-portal-operator
  namespace: apollo-portal-operator
spec:
  channel: stable
  installPlanApproval: Manual
  name: apollo-portal-operator
  source: apollo-operator
  sourceNamespace: apollo-portal-operator
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    pod-security.kubernetes.io/enforce: restricted
  name: apollo-db-migrator
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: apollo-operator
  namespace: apollo-db-migrator
spec:
  displayName: Apollo operators
  grpcPodConfig:
    securityContextConfig: restricted
  image: localhost/apollo-operator-catalog:0.1.0
  sourceType: grpc
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: apollo-operator
  namespace: apollo-db-migrator
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: apollo-db-migrator
  namespace: apollo-db-migrator
spec:
  channel: stable
  installPlanApproval: Manual
  name: apollo-db-migrator
  source: apollo-operator
  sourceNamespace: apollo-db-migrator
---
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/part-of: apollo-operator
    pod-security.kubernetes.io/enforce: restricted
  name: apollo-config-operator
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata:
  name: apollo-operator
  namespace: apollo-config-operator
spec:
  displayName: Apollo operators
  grpcPodConfig:
    securityContextConfig: restricted
  image: localhost/apollo-operator-catalog:0.1.0
  sourceType: grpc
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata:
  name: apollo-operator
  namespace: apollo-config-operator
spec: {}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata:
  name: apollo-config-operator
  namespace: apollo-config-operator
spec:
  channel: stable
  installPlanApproval: Manual
  name: apollo-config-operator
  source: apollo-operator
  sourceNamespace: apollo-config-operator
