# Written by `make generate` from hack/xtask. Do not edit.
defaultChannel: stable
description: Runs the config service and the admin service of each ApolloEnvironment.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAxMjggMTI4IiB3aWR0aD0iMTI4IiBoZWlnaHQ9IjEyOCI+CiAgPHJlY3Qgd2lkdGg9IjEyOCIgaGVpZ2h0PSIxMjgiIHJ4PSIyNCIgZmlsbD0iIzE2MzI1YyIvPgogIDxwYXRoIGQ9Ik0yNiAzOGg3Nk0yNiA2NGg3Nk0yNiA5MGg3NiIgc3Ryb2tlPSIjOGZiNGU4IiBzdHJva2Utd2lkdGg9IjciIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPgogIDxnIGZpbGw9IiNmZmMyNDciIHN0cm9rZT0iIzE2MzI1YyIgc3Ryb2tlLXdpZHRoPSI1Ij4KICAgIDxjaXJjbGUgY3g9IjgyIiBjeT0iMzgiIHI9IjEyIi8+PGNpcmNsZSBjeD0iNDYiIGN5PSI2NCIgcj0iMTIiLz48Y2lyY2xlIGN4PSI3MCIgY3k9IjkwIiByPSIxMiIvPgogIDwvZz4KPC9zdmc+Cg==
  mediatype: image/svg+xml
name: apollo-env-operator
schema: olm.package
---
entries:
- name: apollo-env-operator.v0.1.0
  skipRange: <0.1.0
name: stable
package: apollo-env-operator
schema: olm.channel
---
image: localhost/apollo-env-operator-bundle:0.1.0
name: apollo-env-operator.v0.1.0
package: apollo-env-operator
properties:
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: ApolloEnvironment
    version: v1
- type: olm.package
  value:
    packageName: apollo-env-operator
    version: "0.1.0"
- type: olm.csv.metadata
  value:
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
          }
        ]
      capabilities: Basic Install
      categories: Application Runtime,Developer Tools
      containerImage: localhost/env-operator:0.1.0
      description: Runs the config service and the admin service of each ApolloEnvironment.
      olm.skipRange: <0.1.0
      operatorframework.io/suggested-namespace: apollo-env-operator
    crdDescriptions:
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
    description: |
      **This package contains only env-operator**, so that its upgrades can be approved separately. Runs the config service and the admin service of each ApolloEnvironment. The package needs the packages of the other controllers. It cannot be installed beside `apollo-operator`, which contains every controller.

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
    displayName: "Apollo Operator: env-operator alone"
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
    labels:
      operatorframework.io/arch.amd64: supported
      operatorframework.io/arch.arm64: supported
      operatorframework.io/os.linux: supported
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
- image: localhost/env-operator:0.1.0
  name: env-operator
- image: localhost/apollo-env-operator-bundle:0.1.0
  name: bundle
schema: olm.bundle
