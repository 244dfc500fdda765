# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-db-migrator
rules:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps
  verbs:
  - list
  - watch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollobackups
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - ""
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - list
  - watch
  - create
  - patch
  - delete
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloenvironments/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloportals/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apolloapps/status
  verbs:
  - patch
- apiGroups:
  - k8s.apolloconfig.com
  resources:
  - apollobackups/status
  verbs:
  - patch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: apollo-db-migrator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: apollo-db-migrator
subjects:
- kind: ServiceAccount
  name: db-migrator
  namespace: apollo-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-lease
  namespace: apollo-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - get
  - create
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-lease
  namespace: apollo-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: db-migrator-lease
subjects:
- kind: ServiceAccount
  name: db-migrator
  namespace: apollo-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator-metrics
  namespace: apollo-system
spec:
  ports:
  - name: metrics
    port: 8080
    targetPort: metrics
  selector:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: db-migrator
    app.kubernetes.io/part-of: apollo-operator
  name: db-migrator
  namespace: apollo-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: db-migrator
      app.kubernetes.io/part-of: apollo-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: db-migrator
        app.kubernetes.io/part-of: apollo-operator
    spec:
      containers:
      - args:
        - controller
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: RELATED_IMAGE_DB_MIGRATOR
          value: localhost/db-migrator:0.1.0
        image: localhost/db-migrator:0.1.0
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 6
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
        name: db-migrator
        ports:
        - containerPort: 8080
          name: metrics
        readinessProbe:
          failureThreshold: 5
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 5
        resources:
          limits:
            memory: 256Mi
          requests:
            cpu: 10m
            memory: 32Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: db-migrator
      terminationGracePeriodSeconds: 10
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: db-migrator
            app.kubernetes.io/part-of: apollo-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
