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
    description: |
      **This package has env-operator alone**, so that its upgrades can be approved alone. Runs the config service and the admin service of each ApolloEnvironment. It needs the packages of the other two controllers, and cannot be installed beside `apollo-operator`, which has all three.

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
