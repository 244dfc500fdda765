# Written by `make generate` from hack/xtask. Do not edit.
controllers:
- objects:
    ClusterRole:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-env-operator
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
        - gateway.networking.k8s.io
        resources:
        - gateways
        verbs:
        - list
        - watch
      - apiGroups:
        - ""
        resources:
        - pods
        verbs:
        - list
        - watch
      - apiGroups:
        - apps
        resources:
        - deployments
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
        - networking.k8s.io
        resources:
        - ingresses
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - gateway.networking.k8s.io
        resources:
        - httproutes
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - networking.k8s.io
        resources:
        - networkpolicies
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - policy
        resources:
        - poddisruptionbudgets
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - monitoring.coreos.com
        resources:
        - podmonitors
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
        - events.k8s.io
        resources:
        - events
        verbs:
        - create
    ClusterRoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-env-operator
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: apollo-env-operator
      subjects:
      - kind: ServiceAccount
        name: env-operator
        namespace: apollo-system
    Deployment:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator
        namespace: apollo-system
      spec:
        replicas: 1
        selector:
          matchLabels:
            app.kubernetes.io/name: env-operator
            app.kubernetes.io/part-of: apollo-operator
        template:
          metadata:
            labels:
              app.kubernetes.io/name: env-operator
              app.kubernetes.io/part-of: apollo-operator
          spec:
            containers:
            - env:
              - name: POD_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.name
              image: localhost/env-operator:0.1.0
              imagePullPolicy: IfNotPresent
              livenessProbe:
                failureThreshold: 6
                httpGet:
                  path: /healthz
                  port: metrics
                periodSeconds: 10
                timeoutSeconds: 5
              name: env-operator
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
            serviceAccountName: env-operator
            terminationGracePeriodSeconds: 10
            topologySpreadConstraints:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/name: env-operator
                  app.kubernetes.io/part-of: apollo-operator
              maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
    Role:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator-lease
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
    RoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator-lease
        namespace: apollo-system
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: env-operator-lease
      subjects:
      - kind: ServiceAccount
        name: env-operator
        namespace: apollo-system
    Service:
      apiVersion: v1
      kind: Service
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator-metrics
        namespace: apollo-system
      spec:
        ports:
        - name: metrics
          port: 8080
          targetPort: metrics
        selector:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
    ServiceAccount:
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        labels:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator
        namespace: apollo-system
  values: envOperator
  variables:
    concurrency: CONCURRENCY
    imageMirror: IMAGE_MIRROR
    leaseDurationSeconds: LEASE_DURATION_SECONDS
    logFormat: LOG_FORMAT
    logLevel: LOG_LEVEL
    podUserIds: POD_USER_IDS
- objects:
    ClusterRole:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-portal-operator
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
        - apolloportals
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
        - apollos
        verbs:
        - list
        - watch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloenvironments
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - gateway.networking.k8s.io
        resources:
        - gateways
        verbs:
        - list
        - watch
      - apiGroups:
        - ""
        resources:
        - pods
        verbs:
        - list
        - watch
      - apiGroups:
        - apps
        resources:
        - deployments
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
        - networking.k8s.io
        resources:
        - ingresses
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - gateway.networking.k8s.io
        resources:
        - httproutes
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - policy
        resources:
        - poddisruptionbudgets
        verbs:
        - get
        - list
        - watch
        - create
        - patch
        - delete
      - apiGroups:
        - monitoring.coreos.com
        resources:
        - podmonitors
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
        - apolloportals/status
        verbs:
        - patch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apollos/status
        verbs:
        - patch
      - apiGroups:
        - events.k8s.io
        resources:
        - events
        verbs:
        - create
    ClusterRoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-portal-operator
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: apollo-portal-operator
      subjects:
      - kind: ServiceAccount
        name: portal-operator
        namespace: apollo-system
    Deployment:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator
        namespace: apollo-system
      spec:
        replicas: 1
        selector:
          matchLabels:
            app.kubernetes.io/name: portal-operator
            app.kubernetes.io/part-of: apollo-operator
        template:
          metadata:
            labels:
              app.kubernetes.io/name: portal-operator
              app.kubernetes.io/part-of: apollo-operator
          spec:
            containers:
            - env:
              - name: POD_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.name
              image: localhost/portal-operator:0.1.0
              imagePullPolicy: IfNotPresent
              livenessProbe:
                failureThreshold: 6
                httpGet:
                  path: /healthz
                  port: metrics
                periodSeconds: 10
                timeoutSeconds: 5
              name: portal-operator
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
            serviceAccountName: portal-operator
            terminationGracePeriodSeconds: 10
            topologySpreadConstraints:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/name: portal-operator
                  app.kubernetes.io/part-of: apollo-operator
              maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
    Role:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator-lease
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
    RoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator-lease
        namespace: apollo-system
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: portal-operator-lease
      subjects:
      - kind: ServiceAccount
        name: portal-operator
        namespace: apollo-system
    Service:
      apiVersion: v1
      kind: Service
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator-metrics
        namespace: apollo-system
      spec:
        ports:
        - name: metrics
          port: 8080
          targetPort: metrics
        selector:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
    ServiceAccount:
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        labels:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator
        namespace: apollo-system
  values: portalOperator
  variables:
    concurrency: CONCURRENCY
    imageMirror: IMAGE_MIRROR
    leaseDurationSeconds: LEASE_DURATION_SECONDS
    logFormat: LOG_FORMAT
    logLevel: LOG_LEVEL
    podUserIds: POD_USER_IDS
- objects:
    ClusterRole:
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
    ClusterRoleBinding:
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
    Deployment:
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
    Role:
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
    RoleBinding:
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
    Service:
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
    ServiceAccount:
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        labels:
          app.kubernetes.io/name: db-migrator
          app.kubernetes.io/part-of: apollo-operator
        name: db-migrator
        namespace: apollo-system
  values: dbMigrator
  variables:
    clusterName: CLUSTER_NAME
    concurrency: CONCURRENCY
    imageMirror: IMAGE_MIRROR
    leaseDurationSeconds: LEASE_DURATION_SECONDS
    logFormat: LOG_FORMAT
    logLevel: LOG_LEVEL
    maxJobs: MAX_JOBS
    podUserIds: POD_USER_IDS
- objects:
    ClusterRole:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-config-operator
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
        - apolloapps
        verbs:
        - list
        - watch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloconfigs
        verbs:
        - list
        - watch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloconfigmirrors
        verbs:
        - list
        - watch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloenvironments
        verbs:
        - list
        - watch
      - apiGroups:
        - ""
        resources:
        - services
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
        - k8s.apolloconfig.com
        resources:
        - apolloapps/status
        verbs:
        - patch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloconfigs/status
        verbs:
        - patch
      - apiGroups:
        - k8s.apolloconfig.com
        resources:
        - apolloconfigmirrors/status
        verbs:
        - patch
      - apiGroups:
        - events.k8s.io
        resources:
        - events
        verbs:
        - create
    ClusterRoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: apollo-config-operator
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: ClusterRole
        name: apollo-config-operator
      subjects:
      - kind: ServiceAccount
        name: config-operator
        namespace: apollo-system
    Deployment:
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator
        namespace: apollo-system
      spec:
        replicas: 1
        selector:
          matchLabels:
            app.kubernetes.io/name: config-operator
            app.kubernetes.io/part-of: apollo-operator
        template:
          metadata:
            labels:
              app.kubernetes.io/name: config-operator
              app.kubernetes.io/part-of: apollo-operator
          spec:
            containers:
            - env:
              - name: POD_NAME
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.name
              image: localhost/config-operator:0.1.0
              imagePullPolicy: IfNotPresent
              livenessProbe:
                failureThreshold: 6
                httpGet:
                  path: /healthz
                  port: metrics
                periodSeconds: 10
                timeoutSeconds: 5
              name: config-operator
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
            serviceAccountName: config-operator
            terminationGracePeriodSeconds: 10
            topologySpreadConstraints:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/name: config-operator
                  app.kubernetes.io/part-of: apollo-operator
              maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
    Role:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator-lease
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
    RoleBinding:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator-lease
        namespace: apollo-system
      roleRef:
        apiGroup: rbac.authorization.k8s.io
        kind: Role
        name: config-operator-lease
      subjects:
      - kind: ServiceAccount
        name: config-operator
        namespace: apollo-system
    Service:
      apiVersion: v1
      kind: Service
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator-metrics
        namespace: apollo-system
      spec:
        ports:
        - name: metrics
          port: 8080
          targetPort: metrics
        selector:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
    ServiceAccount:
      apiVersion: v1
      kind: ServiceAccount
      metadata:
        labels:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator
        namespace: apollo-system
  values: configOperator
  variables:
    concurrency: CONCURRENCY
    imageMirror: IMAGE_MIRROR
    leaseDurationSeconds: LEASE_DURATION_SECONDS
    logFormat: LOG_FORMAT
    logLevel: LOG_LEVEL
    podUserIds: POD_USER_IDS
    syncPeriodSeconds: SYNC_PERIOD_SECONDS
