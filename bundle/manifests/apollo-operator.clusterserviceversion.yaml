# Written by `make generate` from hack/xtask. Do not edit.
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  annotations:
    alm-examples: |-
      [
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloEnvironment",
          "metadata": {
            "name": "dev"
          },
          "spec": {
            "env": "DEV",
            "mysqlEmbedded": true,
            "version": "2.5.2"
          }
        },
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloPortal",
          "metadata": {
            "name": "main"
          },
          "spec": {
            "apolloEnvRef": [
              {
                "name": "dev"
              }
            ],
            "mysqlEmbedded": true,
            "version": "2.5.2"
          }
        },
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "Apollo",
          "metadata": {
            "name": "quickstart"
          },
          "spec": {
            "version": "2.5.2"
          }
        },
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
    capabilities: Deep Insights
    categories: Application Runtime,Developer Tools
    containerImage: localhost/env-operator:0.1.0
    description: Installs, upgrades, heals and backs up Apollo, the configuration centre.
    olm.skipRange: <0.1.0
    operatorframework.io/suggested-namespace: apollo-system
  labels:
    operatorframework.io/arch.amd64: supported
    operatorframework.io/arch.arm64: supported
    operatorframework.io/os.linux: supported
  name: apollo-operator.v0.1.0
spec:
  customresourcedefinitions:
    owned:
    - description: "One Apollo environment: a config service and an admin service over one MySQL database."
      displayName: Apollo Environment
      kind: ApolloEnvironment
      name: apolloenvironments.k8s.apolloconfig.com
      specDescriptors:
      - description: The admin service's pods, address and token.
        displayName: Admin Service
        path: adminService
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: How many admin service pods to run. Unset leaves it to an autoscaler, starting at 1.
        displayName: Admin Service Count
        path: adminServiceCount
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: The portals that manage this environment. One in another namespace must also name this environment.
        displayName: Apollo Portal Ref
        path: apolloPortalRef
      - description: The config service's pods.
        displayName: Config Service
        path: configService
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: How many config service pods to run. Unset leaves it to an autoscaler, starting at 1.
        displayName: Config Service Count
        path: configServiceCount
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: "The environment's name: LOCAL, DEV, BETA, FAT, UAT, LPT, PRO, TOOLS or your own, in any case. PROD and FWS become PRO and FAT, as in Apollo. It cannot change."
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The Service, path and address of the config service, or of the portal.
        displayName: HTTP
        path: http
      - description: An Ingress for the config service, or for the portal.
        displayName: Ingress
        path: ingress
      - description: Scraping of Apollo's own pods.
        displayName: Monitoring
        path: monitoring
      - description: The database.
        displayName: MySQL
        path: mysql
      - description: Run one MySQL pod with a volume, for demos. Set exactly one of this and `mysql.secretRef`.
        displayName: MySQL Embedded
        path: mysqlEmbedded
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Leave the children and the database alone until this is unset. Pods keep running.
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The version of Apollo, such as `2.5.2`, from 1.9.0 to 2.5.x. A line such as `"2.4"` means its newest known patch, which is then pinned in status. Changing it upgrades the database and then the pods.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "The database's name. It is created if it is missing and the account may. Default: `ApolloConfigDB`, or `ApolloPortalDB` for a portal."
        displayName: MySQL Database
        path: mysql.database
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The Jobs that work on the database.
        displayName: MySQL Job
        path: mysql.job
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: The name of a Secret with `HOST`, `USER_NAME`, `PASSWORD` and optionally `PORT`. A change to it is tried before any pod sees it.
        displayName: MySQL Secret Ref
        path: mysql.secretRef
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      statusDescriptors:
      - description: The admin service's address, as portals are told it.
        displayName: Admin Advertised URL
        path: adminAdvertisedUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The admin service's pods.
        displayName: Admin Service
        path: adminService
      - description: A name for that token, which changes when it is rotated.
        displayName: Admin Token Revision
        path: adminTokenRevision
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The Secret whose key `TOKEN` is the admin token for portals to use.
        displayName: Admin Token Secret
        path: adminTokenSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The config service's address, as clients are told it.
        displayName: Advertised URL
        path: advertisedUrl
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The resource's state. `Ready` sums up the rest.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The config service's pods.
        displayName: Config Service
        path: configService
      - description: The database, as db-migrator last saw it.
        displayName: Database
        path: database
      - description: The environment's name as Apollo spells it.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:text
      - description: "The meta server's address inside the cluster: `APOLLO_META` for clients there."
        displayName: Meta Server URL
        path: metaServerUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that the operator last acted on; -1 before the first time.
        displayName: Observed Generation
        path: observedGeneration
      - description: The `spec.version` that `version` was chosen for. The patch stays pinned while they agree.
        displayName: Requested Version
        path: requestedVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: What the pods still use, terminating ones included.
        displayName: Serving
        path: serving
      - description: The version that the pods run, or are being rolled to.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
    - description: Apollo's web interface, with a database of its own. It manages any number of environments.
      displayName: Apollo Portal
      kind: ApolloPortal
      name: apolloportals.k8s.apolloconfig.com
      specDescriptors:
      - description: The environments to manage, in the order shown. One in another namespace must also name this portal.
        displayName: Apollo Env Ref
        path: apolloEnvRef
      - description: How people log in.
        displayName: Auth
        path: auth
      - description: How many pods to run. Unset leaves it to an autoscaler on the Deployment, starting at 1.
        displayName: Count
        path: count
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: Environments that run elsewhere, such as in another cluster.
        displayName: External Environments
        path: externalEnvironments
      - description: The Service, path and address of the config service, or of the portal.
        displayName: HTTP
        path: http
      - description: An Ingress for the config service, or for the portal.
        displayName: Ingress
        path: ingress
      - description: Scraping of Apollo's own pods.
        displayName: Monitoring
        path: monitoring
      - description: The database.
        displayName: MySQL
        path: mysql
      - description: Run one MySQL pod with a volume, for demos. Set exactly one of this and `mysql.secretRef`.
        displayName: MySQL Embedded
        path: mysqlEmbedded
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The portal's pods.
        displayName: Portal
        path: portal
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: Leave the children and the database alone until this is unset. Pods keep running.
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The version of Apollo, such as `2.5.2`, from 1.9.0 to 2.5.x. A line such as `"2.4"` means its newest known patch, which is then pinned in status. Changing it upgrades the database and then the pods.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "The database's name. It is created if it is missing and the account may. Default: `ApolloConfigDB`, or `ApolloPortalDB` for a portal."
        displayName: MySQL Database
        path: mysql.database
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The Jobs that work on the database.
        displayName: MySQL Job
        path: mysql.job
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: The name of a Secret with `HOST`, `USER_NAME`, `PASSWORD` and optionally `PORT`. A change to it is tried before any pod sees it.
        displayName: MySQL Secret Ref
        path: mysql.secretRef
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      statusDescriptors:
      - description: The resource's state. `Ready` sums up the rest.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The database, as db-migrator last saw it.
        displayName: Database
        path: database
      - description: Every environment that the portal is joined to or names, listed or not.
        displayName: Environments
        path: environments
      - description: The `metadata.generation` that the operator last acted on; -1 before the first time.
        displayName: Observed Generation
        path: observedGeneration
      - description: The redirect address to register with the OpenID Connect provider.
        displayName: OIDC Redirect URL
        path: oidcRedirectUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: How many of them are ready.
        displayName: Ready Replicas
        path: readyReplicas
      - description: How many pods there are.
        displayName: Replicas
        path: replicas
      - description: The `spec.version` that `version` was chosen for. The patch stays pinned while they agree.
        displayName: Requested Version
        path: requestedVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The pods' label selector, for autoscalers.
        displayName: Selector
        path: selector
        x-descriptors:
        - urn:alm:descriptor:text
      - description: What the pods still use, terminating ones included.
        displayName: Serving
        path: serving
      - description: The portal's address.
        displayName: URL
        path: url
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The version that the pods run, or are being rolled to.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
    - description: "All of Apollo, for demos: an environment and a portal, both named <name>-demo, on one embedded MySQL."
      displayName: Apollo
      kind: Apollo
      name: apollos.k8s.apolloconfig.com
      specDescriptors:
      - description: How many pods each of the three services runs. Unset leaves it to autoscalers, starting at 1.
        displayName: Count
        path: count
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: The environment's name. It cannot change.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: The portal's Service, path and address.
        displayName: HTTP
        path: http
      - description: An Ingress for the portal.
        displayName: Ingress
        path: ingress
      - description: The version of Apollo, such as `2.5.2`, from 1.9.0 to 2.5.x.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: The Secret whose key `PASSWORD` is the first password of the account `apollo`.
        displayName: Admin Password Secret
        path: adminPasswordSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The state of the environment and the portal together.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: "The meta server's address inside the cluster: `APOLLO_META` for clients there."
        displayName: Meta Server URL
        path: metaServerUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that the operator last acted on; -1 before the first time.
        displayName: Observed Generation
        path: observedGeneration
      - description: The portal's address.
        displayName: URL
        path: url
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The portal's version, which is the last to change in an upgrade.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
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
  displayName: Apollo Operator
  icon:
  - base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAxMjggMTI4IiB3aWR0aD0iMTI4IiBoZWlnaHQ9IjEyOCI+CiAgPHJlY3Qgd2lkdGg9IjEyOCIgaGVpZ2h0PSIxMjgiIHJ4PSIyNCIgZmlsbD0iIzE2MzI1YyIvPgogIDxwYXRoIGQ9Ik0yNiAzOGg3Nk0yNiA2NGg3Nk0yNiA5MGg3NiIgc3Ryb2tlPSIjOGZiNGU4IiBzdHJva2Utd2lkdGg9IjciIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPgogIDxnIGZpbGw9IiNmZmMyNDciIHN0cm9rZT0iIzE2MzI1YyIgc3Ryb2tlLXdpZHRoPSI1Ij4KICAgIDxjaXJjbGUgY3g9IjgyIiBjeT0iMzgiIHI9IjEyIi8+PGNpcmNsZSBjeD0iNDYiIGN5PSI2NCIgcj0iMTIiLz48Y2lyY2xlIGN4PSI3MCIgY3k9IjkwIiByPSIxMiIvPgogIDwvZz4KPC9zdmc+Cg==
    mediatype: image/svg+xml
  install:
    spec:
      deployments:
      - label:
          app.kubernetes.io/name: env-operator
          app.kubernetes.io/part-of: apollo-operator
        name: env-operator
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
                - name: WATCH_NAMESPACES
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: RELATED_IMAGE_APOLLO_CONFIGSERVICE_2_5_2
                  value: docker.io/apolloconfig/apollo-configservice:2.5.2
                - name: RELATED_IMAGE_APOLLO_ADMINSERVICE_2_5_2
                  value: docker.io/apolloconfig/apollo-adminservice:2.5.2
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
      - label:
          app.kubernetes.io/name: portal-operator
          app.kubernetes.io/part-of: apollo-operator
        name: portal-operator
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
                - name: WATCH_NAMESPACES
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: RELATED_IMAGE_APOLLO_PORTAL_2_5_2
                  value: docker.io/apolloconfig/apollo-portal:2.5.2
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
          verbs:
          - list
          - watch
        - apiGroups:
          - k8s.apolloconfig.com
          resources:
          - apolloenvironments/status
          verbs:
          - patch
        - apiGroups:
          - k8s.apolloconfig.com
          resources:
          - apolloportals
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
        serviceAccountName: env-operator
      - rules:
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
          - apollos/status
          - apolloportals/status
          verbs:
          - patch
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
        serviceAccountName: portal-operator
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
  - image: docker.io/apolloconfig/apollo-adminservice:2.5.2
    name: apollo-adminservice-2-5-2
  - image: docker.io/apolloconfig/apollo-configservice:2.5.2
    name: apollo-configservice-2-5-2
  - image: docker.io/apolloconfig/apollo-portal:2.5.2
    name: apollo-portal-2-5-2
  - image: localhost/db-migrator:0.1.0
    name: db-migrator
  - image: localhost/env-operator:0.1.0
    name: env-operator
  - image: docker.io/library/mysql:8.4
    name: mysql-8-4
  - image: localhost/portal-operator:0.1.0
    name: portal-operator
  version: "0.1.0"
