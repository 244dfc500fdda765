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
        },
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloApp",
          "metadata": {
            "name": "orders"
          },
          "spec": {
            "apolloEnvRef": [
              {
                "name": "dev"
              }
            ]
          }
        },
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloConfig",
          "metadata": {
            "name": "orders"
          },
          "spec": {
            "appRef": {
              "name": "orders"
            },
            "data": {
              "timeout": "30"
            }
          }
        },
        {
          "apiVersion": "k8s.apolloconfig.com/v1",
          "kind": "ApolloConfigMirror",
          "metadata": {
            "name": "orders"
          },
          "spec": {
            "accessKeySecretRef": {
              "name": "orders-dev-client"
            },
            "apolloEnvRef": {
              "name": "dev"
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
    - description: "An ApolloEnvironment runs one environment of Apollo, such as DEV or PRO: a config service that clients read from and an admin service that portals write through, which share one MySQL database."
      displayName: Apollo Environment
      kind: ApolloEnvironment
      name: apolloenvironments.k8s.apolloconfig.com
      specDescriptors:
      - description: Settings for the pods, the address and the token of the admin service, which is the server that portals call to change configuration.
        displayName: Admin Service
        path: adminService
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: The number of admin service pods to run. If it is unset, the Deployment starts with 1 pod and the operator leaves the number alone, so that an autoscaler can manage it.
        displayName: Admin Service Count
        path: adminServiceCount
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: The ApolloPortals that manage this environment. For a portal in the same namespace, it is enough that either resource names the other. A portal in another namespace must be listed here, and must also name this environment in its `apolloEnvRef`.
        displayName: Apollo Portal Ref
        path: apolloPortalRef
      - description: Settings for the pods of the config service, which is the server that clients read configuration from. Its Service and routes are set in `spec.http`, `spec.ingress` and `spec.gateway`.
        displayName: Config Service
        path: configService
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: The number of config service pods to run. If it is unset, the Deployment starts with 1 pod and the operator leaves the number alone, so that an autoscaler can manage it.
        displayName: Config Service Count
        path: configServiceCount
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: "Who may manage or mirror this environment's apps with ApolloApps, ApolloConfigs and ApolloConfigMirrors. Default: only the resources in the environment's own namespace."
        displayName: Content
        path: content
      - description: "The name by which Apollo knows this environment: LOCAL, DEV, BETA, FAT, UAT, LPT, PRO, TOOLS or a name of your own, in upper or lower case. As in Apollo, PROD means PRO and FWS means FAT. The name cannot change after the resource is created. Default: DEV."
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "A Gateway API HTTPRoute for an environment's config service, or for a portal. It may be set beside `ingress` during a move. Default: no HTTPRoute."
        displayName: Gateway
        path: gateway
      - description: The Service, the context path and the advertised address of an environment's config service, or of a portal.
        displayName: HTTP
        path: http
      - description: "An Ingress for an environment's config service, or for a portal. Default: no Ingress."
        displayName: Ingress
        path: ingress
      - description: "Creates a PodMonitor for each Apollo service, so that a Prometheus run by the Prometheus Operator scrapes its pods. Default: no PodMonitors."
        displayName: Monitoring
        path: monitoring
      - description: "The MySQL database of this resource: how to connect to it, who changes its schema, and how it is backed up and restored."
        displayName: MySQL
        path: mysql
      - description: "If true, db-migrator runs a MySQL server for this resource, as one pod with a volume. It is meant for demos. Set exactly one of `mysqlEmbedded: true` and `mysql.secretRef`. Default: false."
        displayName: MySQL Embedded
        path: mysqlEmbedded
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: "If true, the controllers stop changing and repairing this resource's children and database, and scheduled backups pause. Pods keep running, and a running Job finishes. Default: false."
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its newest known patch release, which is then pinned in `status.version`. Changing the version upgrades the database schema first and then the pods.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "The name of the database on the MySQL server. db-migrator creates the database if it is missing and the account is allowed to. Default: `ApolloConfigDB` for an environment, and `ApolloPortalDB` for a portal."
        displayName: MySQL Database
        path: mysql.database
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Settings for the pods of the Jobs that check, migrate, back up and restore the database.
        displayName: MySQL Job
        path: mysql.job
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: "The name of a Secret that holds the MySQL login in the keys `HOST`, `USER_NAME`, `PASSWORD` and optionally `PORT` (default: 3306). When the Secret changes, a Job tests the new login before any Apollo pod receives it. Set exactly one of this field and `mysqlEmbedded: true`."
        displayName: MySQL Secret Ref
        path: mysql.secretRef
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      statusDescriptors:
      - description: The address of the admin service that the meta server tells portals to use.
        displayName: Admin Advertised URL
        path: adminAdvertisedUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: How many admin service pods exist, and how many of them are ready.
        displayName: Admin Service
        path: adminService
      - description: An identifier of the current admin token, which reveals nothing about the token. It changes when the token is rotated.
        displayName: Admin Token Revision
        path: adminTokenRevision
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The name of the Secret whose key `TOKEN` holds the token that portals send to the admin service.
        displayName: Admin Token Secret
        path: adminTokenSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The address of the config service that the meta server tells clients to use.
        displayName: Advertised URL
        path: advertisedUrl
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The last value of the annotation `k8s.apolloconfig.com/revoke-admin-token` whose revocation has ended, so that no pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
        displayName: Completed Token Revocation
        path: completedTokenRevocation
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The last value of the annotation `k8s.apolloconfig.com/rotate-admin-token` whose rotation has ended, so that no pod accepts an older token. A value is shown only if it is one line of at most 253 characters.
        displayName: Completed Token Rotation
        path: completedTokenRotation
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The conditions of the resource. `Ready` summarises its state. `Reconciling` is present while work is under way, and `Stalled` while a person must act. `DatabaseReady` reports on the database.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: How many config service pods exist, and how many of them are ready.
        displayName: Config Service
        path: configService
      - description: The state of the database, as db-migrator last observed it.
        displayName: Database
        path: database
      - description: "The environment's name as Apollo spells it: `spec.env` in upper case, with PROD as PRO and FWS as FAT."
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:text
      - description: What env-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`, children are repaired from this record.
        displayName: Last Accepted
        path: lastAccepted
      - description: The address of the meta server, which is part of the config service, inside the cluster. Give it to clients in the cluster as `APOLLO_META`.
        displayName: Meta Server URL
        path: metaServerUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that env-operator or portal-operator last reconciled. It is -1 until the operator has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The value of `spec.version` for which `status.version` was chosen. While `spec.version` still has this value, the patch release stays pinned, even if a newer operator knows a newer one.
        displayName: Requested Version
        path: requestedVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The versions of Apollo and the database connections that the pods still use, including terminating pods. db-migrator reads this to learn when the older ones are no longer needed.
        displayName: Serving
        path: serving
      - description: The version of Apollo that the pods run, or are being rolled to.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
    - description: An ApolloPortal runs Apollo's web interface, in which users edit and publish configuration. It has a MySQL database of its own, and manages any number of environments.
      displayName: Apollo Portal
      kind: ApolloPortal
      name: apolloportals.k8s.apolloconfig.com
      specDescriptors:
      - description: The ApolloEnvironments that this portal manages, in the order in which the portal shows them. For an environment in the same namespace, it is enough that either resource names the other. An environment in another namespace must be listed here, and must also name this portal in its `apolloPortalRef`.
        displayName: Apollo Env Ref
        path: apolloEnvRef
      - description: "How users log in to the portal, and who its super admins are. Default: Apollo's built-in accounts."
        displayName: Auth
        path: auth
      - description: The number of portal pods to run. If it is unset, the Deployment starts with 1 pod and the operator leaves the number alone, so that an autoscaler that targets the Deployment can manage it.
        displayName: Count
        path: count
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: Environments that this portal manages but that are not ApolloEnvironments in this cluster, such as those in another cluster. An upgrade of the portal does not wait for them.
        displayName: External Environments
        path: externalEnvironments
      - description: "A Gateway API HTTPRoute for an environment's config service, or for a portal. It may be set beside `ingress` during a move. Default: no HTTPRoute."
        displayName: Gateway
        path: gateway
      - description: The Service, the context path and the advertised address of an environment's config service, or of a portal.
        displayName: HTTP
        path: http
      - description: "An Ingress for an environment's config service, or for a portal. Default: no Ingress."
        displayName: Ingress
        path: ingress
      - description: "Creates a PodMonitor for each Apollo service, so that a Prometheus run by the Prometheus Operator scrapes its pods. Default: no PodMonitors."
        displayName: Monitoring
        path: monitoring
      - description: "The MySQL database of this resource: how to connect to it, who changes its schema, and how it is backed up and restored."
        displayName: MySQL
        path: mysql
      - description: "If true, db-migrator runs a MySQL server for this resource, as one pod with a volume. It is meant for demos. Set exactly one of `mysqlEmbedded: true` and `mysql.secretRef`. Default: false."
        displayName: MySQL Embedded
        path: mysqlEmbedded
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: Settings for the portal's pods. The portal's Service and routes are set in `spec.http`, `spec.ingress` and `spec.gateway`.
        displayName: Portal
        path: portal
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: "If true, the controllers stop changing and repairing this resource's children and database, and scheduled backups pause. Pods keep running, and a running Job finishes. Default: false."
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its newest known patch release, which is then pinned in `status.version`. Changing the version upgrades the database schema first and then the pods.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "The name of the database on the MySQL server. db-migrator creates the database if it is missing and the account is allowed to. Default: `ApolloConfigDB` for an environment, and `ApolloPortalDB` for a portal."
        displayName: MySQL Database
        path: mysql.database
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: Settings for the pods of the Jobs that check, migrate, back up and restore the database.
        displayName: MySQL Job
        path: mysql.job
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:advanced
      - description: "The name of a Secret that holds the MySQL login in the keys `HOST`, `USER_NAME`, `PASSWORD` and optionally `PORT` (default: 3306). When the Secret changes, a Job tests the new login before any Apollo pod receives it. Set exactly one of this field and `mysqlEmbedded: true`."
        displayName: MySQL Secret Ref
        path: mysql.secretRef
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      statusDescriptors:
      - description: The name of the Secret whose key `PASSWORD` holds the generated first password of the account `apollo`. It is present only while that Secret exists.
        displayName: Admin Password Secret
        path: adminPasswordSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The conditions of the resource. `Ready` summarises its state. `Reconciling` is present while work is under way, and `Stalled` while a person must act. `DatabaseReady` reports on the database.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The state of the database, as db-migrator last observed it.
        displayName: Database
        path: database
      - description: The state of every environment that this portal names or is joined to, including those that the portal cannot list.
        displayName: Environments
        path: environments
      - description: What portal-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`, children are repaired from this record.
        displayName: Last Accepted
        path: lastAccepted
      - description: The `metadata.generation` that env-operator or portal-operator last reconciled. It is -1 until the operator has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The redirect URL to register with the OpenID Connect provider. It is present only when `auth.oidc` is set.
        displayName: OIDC Redirect URL
        path: oidcRedirectUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The number of portal pods that are ready.
        displayName: Ready Replicas
        path: readyReplicas
      - description: The number of portal pods that exist.
        displayName: Replicas
        path: replicas
      - description: The value of `spec.version` for which `status.version` was chosen. While `spec.version` still has this value, the patch release stays pinned, even if a newer operator knows a newer one.
        displayName: Requested Version
        path: requestedVersion
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The label selector of the portal's pods. Autoscalers read it through the scale subresource.
        displayName: Selector
        path: selector
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The versions of Apollo and the database connections that the pods still use, including terminating pods. db-migrator reads this to learn when the older ones are no longer needed.
        displayName: Serving
        path: serving
      - description: The address at which users reach the portal.
        displayName: URL
        path: url
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The version of Apollo that the pods run, or are being rolled to.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
    - description: An Apollo runs a complete installation of Apollo for demos. It creates an ApolloEnvironment and an ApolloPortal, both named <name>-demo, which share one embedded MySQL server.
      displayName: Apollo
      kind: Apollo
      name: apollos.k8s.apolloconfig.com
      specDescriptors:
      - description: The number of pods that each of the config service, the admin service and the portal runs. If it is unset, each Deployment starts with 1 pod and the operators leave the number alone, so that autoscalers can manage it.
        displayName: Count
        path: count
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:podCount
      - description: "The name by which Apollo knows the environment, such as DEV or PRO. The name cannot change after the resource is created. Default: DEV."
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "A Gateway API HTTPRoute for the portal. It may be set beside `ingress` during a move. Default: no HTTPRoute."
        displayName: Gateway
        path: gateway
      - description: The portal's Service, its context path, and the address at which users reach it.
        displayName: HTTP
        path: http
      - description: "An Ingress for the portal. Default: no Ingress."
        displayName: Ingress
        path: ingress
      - description: The version of Apollo to run, such as `2.5.2`, from 1.9.0 to 2.5.x. A release line such as `"2.4"` means its newest known patch release. Changing the version upgrades the environment first and then the portal.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      statusDescriptors:
      - description: The name of the Secret whose key `PASSWORD` holds the first password of the portal's account `apollo`. It is present only while that Secret exists. Otherwise the condition `FirstPasswordMissing` says how to get a new one.
        displayName: Admin Password Secret
        path: adminPasswordSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The combined conditions of the environment and the portal. `Ready` is true when both are ready. Otherwise `Reconciling` means that work is under way, and `Stalled` means that a person must act.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: What portal-operator last accepted of the spec. While the spec cannot be applied, as under `InvalidSpec`, children are repaired from this record.
        displayName: Last Accepted
        path: lastAccepted
      - description: The address of the environment's meta server inside the cluster. Give it to clients in the cluster as `APOLLO_META`.
        displayName: Meta Server URL
        path: metaServerUrl
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that portal-operator last reconciled. It is -1 until portal-operator has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The address at which users reach the portal.
        displayName: URL
        path: url
        x-descriptors:
        - urn:alm:descriptor:org.w3:link
      - description: The version of Apollo that the portal runs or is being rolled to. In an upgrade, the portal is the last service to change.
        displayName: Version
        path: version
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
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
    - description: An ApolloApp creates an app in Apollo's environments and portals, with its clusters, its namespaces and an access key, and keeps a Secret from which the app's pods start. Deleting it deletes nothing in Apollo.
      displayName: Apollo App
      kind: ApolloApp
      name: apolloapps.k8s.apolloconfig.com
      specDescriptors:
      - description: The access key with which the app's clients sign their requests. Each environment has a key of its own.
        displayName: Access Key
        path: accessKey
      - description: "If true, the resource also manages an app that somebody else has created. Default: false, which leaves such an app alone and reports `AlreadyExists`."
        displayName: Adopt
        path: adopt
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The ApolloEnvironments that have the app. An environment that leaves the list keeps the app, and its client Secret is deleted.
        displayName: Apollo Env Ref
        path: apolloEnvRef
      - description: "The id by which Apollo and its clients know the app. It cannot change. Default: the resource's name."
        displayName: App ID
        path: appId
      - description: The app's Apollo clusters besides `default`. A cluster that leaves the list stays in Apollo.
        displayName: Clusters
        path: clusters
      - description: "The name that the portal shows for the app. Default: a new app gets its id as its name, and an existing app keeps the name that it has."
        displayName: Display Name
        path: displayName
      - description: The Apollo namespaces that the app defines besides `application`. A namespace that leaves the list stays in Apollo.
        displayName: Namespaces
        path: namespaces
      - description: A token with which a program can edit and publish this app through the portal's Open API.
        displayName: Open Api Token
        path: openApiToken
      - description: "The department under which the portal lists the app. Default: a new app gets `default`, and an existing app keeps its department."
        displayName: Organization
        path: organization
      - description: "The portal user who owns the app, and may edit and publish its configuration there. Default: a new app gets the portal's first super admin, and an existing app keeps its owner."
        displayName: Owner
        path: owner
      - description: "If true, nothing is written for this resource or its ApolloConfigs, to Apollo or to its Secrets. Default: false."
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      statusDescriptors:
      - description: The id by which Apollo knows the app.
        displayName: App ID
        path: appId
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The public namespaces of other apps that this app's ApolloConfigs override.
        displayName: Associated Namespaces
        path: associatedNamespaces
      - description: The last value of the annotation `k8s.apolloconfig.com/rotate-access-key` whose new keys are in all the client Secrets, so that the app's pods can be restarted. A value is shown only if it has at most 253 characters.
        displayName: Completed Key Rotation
        path: completedKeyRotation
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The conditions of the app. `Ready` is true when every environment has the app and its client Secret exists. `PortalReady` is true when the portals of those environments have it too.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The state of the app in each environment of `spec.apolloEnvRef`.
        displayName: Environments
        path: environments
      - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The name of the Secret whose key `TOKEN` holds the Open API token.
        displayName: Open Api Token Secret
        path: openApiTokenSecret
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes:Secret
      - description: The portals to whose databases db-migrator has written the app, or has declined to.
        displayName: Portals
        path: portals
      version: v1
    - description: An ApolloConfig publishes the content of one Apollo namespace of an ApolloApp, in one cluster of one environment. It respects people's drafts, rollbacks and locks. Deleting it deletes nothing in Apollo.
      displayName: Apollo Config
      kind: ApolloConfig
      name: apolloconfigs.k8s.apolloconfig.com
      specDescriptors:
      - description: The ApolloApp that the Apollo namespace belongs to.
        displayName: App Ref
        path: appRef
      - description: "The Apollo cluster, which the app must have. Default: `default`."
        displayName: Cluster
        path: cluster
      - description: The whole text of a namespace whose name ends in `.yaml`, `.yml`, `.json`, `.xml` or `.txt`.
        displayName: Content
        path: content
      - description: The keys and values of a namespace in the format `properties`. Values are strings, as in a ConfigMap. They win over those of `dataFrom`.
        displayName: Data
        path: data
      - description: ConfigMaps and Secrets that hold keys and values, or the whole text. A change to one of them is published. If several have the same key, the last wins.
        displayName: Data From
        path: dataFrom
      - description: The name by which Apollo knows the environment, such as PRO. It may be left out if the app has one environment.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:text
      - description: "The Apollo namespace. It is one that the app defines, or another app's public namespace, whose items this content then overrides. Default: `application`."
        displayName: Namespace Name
        path: namespaceName
      - description: How an ApolloConfig shares its Apollo namespace with people.
        displayName: Policy
        path: policy
      - description: "If true, nothing is published for this resource, and drift is not looked for. Default: false."
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      statusDescriptors:
      - description: The id of the app that the rest of this status is about.
        displayName: App ID
        path: appId
        x-descriptors:
        - urn:alm:descriptor:text
      - description: It is true if the Apollo namespace is another app's public one, whose items this resource overrides.
        displayName: Associated
        path: associated
      - description: The Apollo cluster that the rest of this status is about.
        displayName: Cluster
        path: cluster
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The conditions of the resource. `Ready` is true when Apollo serves what the spec asks for. Under the policy Observe, it is true when Apollo has been compared with the spec.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The first 100 keys in which that release differs from what the spec asks for.
        displayName: Drift
        path: drift
      - description: The number of keys in which that release differs from what the spec asks for.
        displayName: Drift Count
        path: driftCount
      - description: The environment that the rest of this status is about, such as PRO.
        displayName: Env
        path: env
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The keys that this resource keeps under the policy Merge or Enforce. One that leaves the spec is removed.
        displayName: Managed Keys
        path: managedKeys
      - description: The Apollo namespace that the rest of this status is about.
        displayName: Namespace Name
        path: namespaceName
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The release that Apollo serves, whoever published it. It is absent until there is one.
        displayName: Release
        path: release
      - description: The rollback that a person made of this content, until this resource next publishes.
        displayName: Rollback
        path: rollback
      - description: The keys that the policy Seed has written or found, and does not write again.
        displayName: Seeded Keys
        path: seededKeys
      version: v1
    - description: An ApolloConfigMirror copies what Apollo publishes for an app into a ConfigMap or a Secret, for pods that have no Apollo client. It keeps the last good content while Apollo is away.
      displayName: Apollo Config Mirror
      kind: ApolloConfigMirror
      name: apolloconfigmirrors.k8s.apolloconfig.com
      specDescriptors:
      - description: "The Secret that holds the app's access key, such as the client Secret of an ApolloApp. The default key is `APOLLO_ACCESS_KEY_SECRET`. Default: requests are not signed."
        displayName: Access Key Secret Ref
        path: accessKeySecretRef
      - description: The ApolloEnvironment to read from.
        displayName: Apollo Env Ref
        path: apolloEnvRef
      - description: "The id of the app to read. The app needs no ApolloApp. Default: the resource's name."
        displayName: App ID
        path: appId
      - description: "The Apollo cluster to read. As for any client, a namespace with no release there comes from the cluster `default`. Default: `default`."
        displayName: Cluster
        path: cluster
      - description: "The Apollo namespaces to read. Each must have a release. Default: `application`."
        displayName: Namespace Names
        path: namespaceNames
      - description: "If true, Apollo is not read, and the target stays as it is. Default: false."
        displayName: Suspend
        path: suspend
        x-descriptors:
        - urn:alm:descriptor:com.tectonic.ui:booleanSwitch
      - description: The ConfigMap or the Secret to create. It is deleted with this resource. An object that this resource did not create is never taken over.
        displayName: Target
        path: target
      statusDescriptors:
      - description: The conditions of the mirror. `Ready` is true while the target has what Apollo serves.
        displayName: Conditions
        path: conditions
        x-descriptors:
        - urn:alm:descriptor:io.kubernetes.conditions
      - description: The `metadata.generation` that config-operator last reconciled. It is -1 until it has seen the resource.
        displayName: Observed Generation
        path: observedGeneration
      - description: The release that the target has of each Apollo namespace.
        displayName: Releases
        path: releases
      - description: The last time at which the target was known to have what Apollo serves. It is present only while the mirror cannot follow Apollo, and so says how old the target's content may be.
        displayName: Stale Since
        path: staleSince
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The kind of the object that was last filled.
        displayName: Target Kind
        path: targetKind
        x-descriptors:
        - urn:alm:descriptor:text
      - description: The name of the object that was last filled.
        displayName: Target Name
        path: targetName
        x-descriptors:
        - urn:alm:descriptor:text
      - description: When the target got these releases.
        displayName: Update Time
        path: updateTime
        x-descriptors:
        - urn:alm:descriptor:text
      version: v1
  description: |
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
      - label:
          app.kubernetes.io/name: config-operator
          app.kubernetes.io/part-of: apollo-operator
        name: config-operator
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
                - name: WATCH_NAMESPACES
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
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
        - apiGroups:
          - coordination.k8s.io
          resources:
          - leases
          verbs:
          - get
          - create
          - update
        serviceAccountName: config-operator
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
  - image: localhost/config-operator:0.1.0
    name: config-operator
  - image: localhost/db-migrator:0.1.0
    name: db-migrator
  - image: localhost/env-operator:0.1.0
    name: env-operator
  - image: docker.io/library/mysql:8.4
    name: mysql-8-4
  - image: localhost/portal-operator:0.1.0
    name: portal-operator
  version: "0.1.0"
