# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloBackup",
          "metadata": {
            "name": "dev-first"
          },
          "spec": {
            "source": {
              "kind": "ApolloEnvironment",
              "name": "dev"
            },
            "storage": {
              "persistentVolumeClaim": {
                "claimName": "backups"
              }
            }
          }
        }
      ]
    capabilities: Basic Install
    categories: Application Runtime,Developer Tools
    containerImage: localhost/db-migrator:0.1.0
    description: Installs, upgrades, backs up and restores the databases of environments and portals.
    olm.skipRange: <0.1.0
    operatorframework.io/suggested-namespace: apollo-db-migrator
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: apollo-db-migrator.v0.1.0
spec:
  customresourcedefinitions:
    owned:
    - description: One dump of an environment's or a portal's database, taken once. Deleting it leaves its file.
      displayName: Apollo Backup
      kind: ApolloBackup
      name: apollobackups.k8s.apolloconfig.com
      specDescriptors:
      - description: The resource whose database is dumped. It cannot change.
        displayName: Source
        path: source
      - description: "Where the file goes. Default: the source's `mysql.backup.storage`."
        displayName: Storage
        path: storage
      statusDescriptors:
      - description: The backup's state. It is `Ready` once its file is complete.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The id of the database that was dumped.
        displayName: Database ID
        path: databaseId
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The environment that it served. A portal has none.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The file's name within the storage. Absent until it is complete.
        displayName: File
        path: file
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that db-migrator last acted on; -1 before the first time.
        displayName: Observed Generation
        path: observedGeneration
      - description: The files of older scheduled backups that were deleted once this one had succeeded.
        displayName: Pruned Files
        path: prunedFiles
      - description: The release line that its schema belonged to.
        displayName: Schema Version
        path: schemaVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The file's SHA-256 checksum, in hexadecimal.
        displayName: Sha256
        path: sha256
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The file's size in bytes.
        displayName: Size
        path: size
      - description: The moment that the dump shows.
        displayName: Snapshot Time
        path: snapshotTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: Where the file is.
        displayName: Storage
        path: storage
      - description: "Why it is taken: Manual, Scheduled or Upgrade."
        displayName: Trigger
        path: trigger
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
  description: |
    **This package has db-migrator alone**, so that its upgrades can be approved alone. Installs, upgrades, backs up and restores the databases of environments and portals. It needs the packages of the other two controllers, and cannot be installed beside `apollo-operator`, which has all three.

    [Apollo](https://github.com/apolloconfig/apollo) is a configuration centre: people publish settings in a portal, and
    applications get each change as it happens. These operators install, upgrade, heal and back up Apollo 1.9 to 2.5.

    - **ApolloEnvironment**: a config service and an admin service over one MySQL database.
    - **ApolloPortal**: the web interface, which manages any number of environments.
    - **Apollo**: both of them and an embedded MySQL, for a demo.
    - **ApolloBackup**: one dump of a database, to a volume or to S3.

    Changing `spec.version` migrates the schema and rolls the servers in order. Deleting a resource never deletes its data.
    Every pod passes Pod Security `restricted`. The operators and Apollo serve Prometheus metrics; a ServiceMonitor, alert
    rules and a Grafana dashboard come with the source, in `deploy/monitoring`.

    ### Getting started

    Create the example `Apollo`, which needs a default StorageClass. Once it is ready, `status.url` is the portal's
    address. Log in as `apollo`, with the password in the Secret that `status.adminPasswordSecret` names.

    For production, give each environment and portal a MySQL of your own with `mysql.secretRef`. The example `ApolloBackup`
    writes to a PersistentVolumeClaim named `backups`, which you create.
  displayName: "Apollo Operator: db-migrator alone"
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAxMjggMTI4IiB3aWR0aD0iMTI4IiBoZWlnaHQ9IjEyOCI+CiAgPHJlY3Qgd2lkdGg9IjEyOCIgaGVpZ2h0PSIxMjgiIHJ4PSIyNCIgZmlsbD0iIzE2MzI1YyIvPgogIDxwYXRoIGQ9Ik0yNiAzOGg3Nk0yNiA2NGg3Nk0yNiA5MGg3NiIgc3Ryb2tlPSIjOGZiNGU4IiBzdHJva2Utd2lkdGg9IjciIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPgogIDxnIGZpbGw9IiNmZmMyNDciIHN0cm9rZT0iIzE2MzI1YyIgc3Ryb2tlLXdpZHRoPSI1Ij4KICAgIDxjaXJjbGUgY3g9IjgyIiBjeT0iMzgiIHI9IjEyIi8+PGNpcmNsZSBjeD0iNDYiIGN5PSI2NCIgcj0iMTIiLz48Y2lyY2xlIGN4PSI3MCIgY3k9IjkwIiByPSIxMiIvPgogIDwvZz4KPC9zdmc+Cg==
    mediatype: image/svg+xml
  install:
    spec:
      deployments:
      - label:
          app.kubernetes.io/name: db-migrator
          app.kubernetes.io/part-of: apollo-operator
        name: db-migrator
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
                - name: WATCH_NAMESPACES
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: RELATED_IMAGE_MYSQL_8_4
                  value: docker.io/library/mysql:8.4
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
      permissions:
      - rules:
        - apiGroups:
          - k8s.apolloconfig.com
          resources:
          - apolloenvironments
          - apolloportals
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
          - k8s.apolloconfig.com
          resources:
          - apolloenvironments/status
          - apolloportals/status
          - apollobackups/status
          verbs:
          - patch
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
          - pods/log
          verbs:
          - get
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
          - ""
          resources:
          - pods
          verbs:
          - list
          - watch
        - apiGroups:
          - events.k8s.io
          resources:
          - events
          verbs:
          - create
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - get
          - create
          - update
        serviceAccountName: db-migrator
    strategy: deployment
  installModes:
  - supported: true
    type: OwnNamespace
  - supported: true
    type: SingleNamespace
  - supported: true
    type: MultiNamespace
  - supported: true
    type: AllNamespaces
  keywords:
  - apollo
  - apolloconfig
  - configuration
  - mysql
  links:
  - name: Apollo
    url: https://github.com/apolloconfig/apollo
  maintainers:
  - email: maintainers@users.noreply.apollooperators.example
    name: apollo-operator
  maturity: alpha
  minKubeVersion: "1.33.0"
  provider:
    name: apollo-operator
  relatedImages:
  - image: localhost/db-migrator:0.1.0
    name: db-migrator
  - image: docker.io/library/mysql:8.4
    name: mysql-8-4
  version: "0.1.0"
