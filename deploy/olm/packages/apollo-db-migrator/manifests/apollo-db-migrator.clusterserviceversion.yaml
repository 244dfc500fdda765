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
    description: Provides, upgrades and backs up Apollo's databases.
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
    - description: An ApolloBackup takes one backup of the database of an ApolloEnvironment or an ApolloPortal, and stores it as a file on a volume or in S3. Deleting the ApolloBackup does not delete the file. One that is created again with its annotations finds that file, and one that is created without them takes a new backup.
      displayName: Apollo Backup
      kind: ApolloBackup
      name: apollobackups.k8s.apolloconfig.com
      specDescriptors:
      - description: The ApolloEnvironment or ApolloPortal whose database is backed up. It must be in the same namespace as the backup, and it cannot change after the backup is created.
        displayName: Source
        path: source
      - description: "The volume or S3 bucket in which to store the backup file. Default: the source's `mysql.backup.storage`."
        displayName: Storage
        path: storage
      statusDescriptors:
      - description: The uid of the PersistentVolumeClaim on which the file was last seen. If the claim is created again, db-migrator checks that the new one has the file.
        displayName: Claim Uid
        path: claimUid
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The conditions of the backup. `Ready` is true once the backup file is complete. Until then, `Reconciling` means that work is under way, and `Stalled` means that a person must act.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The id of the database that was backed up, as in the source's `status.database.id`. For a database without an id, it is `at-` and a digest of the database's address.
        displayName: Database ID
        path: databaseId
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The name of the Apollo environment, such as PRO, whose database was backed up. It is absent in the backup of a portal.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The name of the backup file within the storage. It is absent until the file is complete.
        displayName: File
        path: file
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that db-migrator last reconciled. It is -1 until db-migrator has seen the backup.
        displayName: Observed Generation
        path: observedGeneration
      - description: The files of older scheduled backups that were deleted, to honour `mysql.backup.keep`, after this backup had succeeded.
        displayName: Pruned Files
        path: prunedFiles
      - description: The release line of Apollo, such as `2.5`, that the schema in the backup belongs to.
        displayName: Schema Version
        path: schemaVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The SHA-256 checksum of the compressed backup file, in hexadecimal.
        displayName: Sha256
        path: sha256
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The size of the compressed backup file, in bytes.
        displayName: Size
        path: size
      - description: When the dump began. The backup holds the data as it was at this time.
        displayName: Snapshot Time
        path: snapshotTime
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The volume or S3 bucket that holds the backup file. It is absent until the file is complete.
        displayName: Storage
        path: storage
      - description: "What caused the backup: Manual if a user created it, Scheduled if `mysql.backup.schedule` did, or Upgrade if db-migrator took it before a schema change."
        displayName: Trigger
        path: trigger
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
  description: |
    **This package contains only db-migrator**, so that its upgrades can be approved separately. Provides, upgrades and backs up Apollo's databases. The package needs the packages of the other controllers. It cannot be installed beside `apollo-operator`, which contains every controller.

    [Apollo](https://github.com/apolloconfig/apollo) is a configuration centre: people publish settings in a portal, and
    applications get each change as it happens. These operators install, upgrade, heal and back up Apollo 1.9 to 2.5, and
    manage its apps and their configuration.

    - **ApolloEnvironment**: An ApolloEnvironment runs one environment of Apollo, such as DEV or PRO: a config service that clients read from and an admin service that portals write through, which share one MySQL database.
    - **ApolloPortal**: An ApolloPortal runs Apollo's web interface, in which users edit and publish configuration. It has a MySQL database of its own, and manages any number of environments.
    - **Apollo**: An Apollo runs a complete installation of Apollo for demos. It creates an ApolloEnvironment and an ApolloPortal, both named <name>-demo, which share one embedded MySQL server.
    - **ApolloBackup**: An ApolloBackup takes one backup of the database of an ApolloEnvironment or an ApolloPortal, and stores it as a file on a volume or in S3. Deleting the ApolloBackup does not delete the file. One that is created again with its annotations finds that file, and one that is created without them takes a new backup.
    - **ApolloApp**: An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.
    - **ApolloConfig**: An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.
    - **ApolloConfigMirror**: An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that have no Apollo client. It keeps the last good content while Apollo is away.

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
