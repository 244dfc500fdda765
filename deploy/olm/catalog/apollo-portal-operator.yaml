# Written by `make generate` from hack/xtask. Do not edit.
defaultChannel: stable
description: Runs each ApolloPortal, and turns an all-in-one Apollo into an environment and a portal.
icon:
  base64data: PHN2ZyB4bWxucz0iaHR0cDovL3d3dy53My5vcmcvMjAwMC9zdmciIHZpZXdCb3g9IjAgMCAxMjggMTI4IiB3aWR0aD0iMTI4IiBoZWlnaHQ9IjEyOCI+CiAgPHJlY3Qgd2lkdGg9IjEyOCIgaGVpZ2h0PSIxMjgiIHJ4PSIyNCIgZmlsbD0iIzE2MzI1YyIvPgogIDxwYXRoIGQ9Ik0yNiAzOGg3Nk0yNiA2NGg3Nk0yNiA5MGg3NiIgc3Ryb2tlPSIjOGZiNGU4IiBzdHJva2Utd2lkdGg9IjciIHN0cm9rZS1saW5lY2FwPSJyb3VuZCIvPgogIDxnIGZpbGw9IiNmZmMyNDciIHN0cm9rZT0iIzE2MzI1YyIgc3Ryb2tlLXdpZHRoPSI1Ij4KICAgIDxjaXJjbGUgY3g9IjgyIiBjeT0iMzgiIHI9IjEyIi8+PGNpcmNsZSBjeD0iNDYiIGN5PSI2NCIgcj0iMTIiLz48Y2lyY2xlIGN4PSI3MCIgY3k9IjkwIiByPSIxMiIvPgogIDwvZz4KPC9zdmc+Cg==
  mediatype: image/svg+xml
name: apollo-portal-operator
schema: olm.package
---
entries:
- name: apollo-portal-operator.v0.1.0
  skipRange: <0.1.0
name: stable
package: apollo-portal-operator
schema: olm.channel
---
image: localhost/apollo-portal-operator-bundle:0.1.0
name: apollo-portal-operator.v0.1.0
package: apollo-portal-operator
properties:
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: ApolloPortal
    version: v1
- type: olm.gvk
  value:
    group: k8s.apolloconfig.com
    kind: Apollo
    version: v1
- type: olm.package
  value:
    packageName: apollo-portal-operator
    version: "0.1.0"
- type: olm.csv.metadata
  value:
    annotations:
      alm-examples: |-
        [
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
          }
        ]
      capabilities: Basic Install
      categories: Application Runtime,Developer Tools
      containerImage: localhost/portal-operator:0.1.0
      description: Runs each ApolloPortal, and turns an all-in-one Apollo into an environment and a portal.
      olm.skipRange: <0.1.0
      operatorframework.io/suggested-namespace: apollo-portal-operator
    crdDescriptions:
      owned:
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
    description: |
      **This package contains only portal-operator**, so that its upgrades can be approved separately. Runs each ApolloPortal, and turns an all-in-one Apollo into an environment and a portal. The package needs the packages of the other controllers. It cannot be installed beside `apollo-operator`, which contains every controller.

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
    displayName: "Apollo Operator: portal-operator alone"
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
- image: docker.io/apolloconfig/apollo-portal:2.5.2
  name: apollo-portal-2-5-2
- image: localhost/portal-operator:0.1.0
  name: portal-operator
- image: localhost/apollo-portal-operator-bundle:0.1.0
  name: bundle
schema: olm.bundle
