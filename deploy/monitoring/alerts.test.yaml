# These are the tests of the alerts. Run them with `promtool test rules alerts.test.yaml`.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a controller is down only when all its pods are
    interval: 1m
    input_series:
      - series: up{namespace="ops", job="env-operator-metrics", pod="a"}
        values: 0x30
      - series: up{namespace="ops", job="env-operator-metrics", pod="b"}
        values: 1x10 0x20
      - series: up{namespace="ops", job="other"}
        values: 0x30
    alert_rule_test:
      - {alertname: ApolloOperatorDown, eval_time: 10m, exp_alerts: []}
      - alertname: ApolloOperatorDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, job: env-operator-metrics}
            exp_annotations:
              summary: "No pod behind ops/env-operator-metrics answers."
              description: Apollo keeps running, but the controller does not heal or change it. Look at the controller's pods.
  - name: a standby is fine, and a controller whose pods are gone is not
    interval: 1m
    input_series:
      - series: apollo_operator_build_info{namespace="ops", controller="db-migrator"}
        values: 1x10 stale
      - series: apollo_operator_leader{namespace="ops", controller="db-migrator", pod="a"}
        values: 1x10 stale
      - series: apollo_operator_leader{namespace="ops", controller="db-migrator", pod="b"}
        values: 0x10 stale
    alert_rule_test:
      - {alertname: ApolloOperatorHasNoLeader, eval_time: 10m, exp_alerts: []}
      - alertname: ApolloOperatorHasNoLeader
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, controller: db-migrator}
            exp_annotations:
              summary: "No copy of db-migrator in ops holds the Lease."
              description: The controller has no pod, or its pods cannot reach the API server. Look at its Deployment and its log.
  - name: a few errors are fine, and many are not
    interval: 1m
    input_series:
      - series: apollo_operator_reconciles_total{namespace="ops", controller="env-operator", kind="ApolloEnvironment", result="success"}
        values: 0+10x80
      - series: apollo_operator_reconciles_total{namespace="ops", controller="env-operator", kind="ApolloEnvironment", result="error"}
        values: 0+1x40 50+10x39
    alert_rule_test:
      - {alertname: ApolloOperatorReconcileErrors, eval_time: 40m, exp_alerts: []}
      - alertname: ApolloOperatorReconcileErrors
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ops, controller: env-operator, kind: ApolloEnvironment}
            exp_annotations:
              summary: "Over a quarter of env-operator's reconciliations of ApolloEnvironment fail."
              description: The controller's log gives the resource and the error.
  - name: a stall fires across a change of leader, and clears
    interval: 1m
    input_series:
      - series: apollo_resource_stalled{kind="ApolloEnvironment", resource_namespace="pro", name="a", reason="SecretNotFound", pod="a"}
        values: 1x2 stale
      - series: apollo_resource_stalled{kind="ApolloEnvironment", resource_namespace="pro", name="a", reason="SecretNotFound", pod="b"}
        values: _x3 1x5 stale
    alert_rule_test:
      - {alertname: ApolloResourceStalled, eval_time: 4m, exp_alerts: []}
      - alertname: ApolloResourceStalled
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloEnvironment, resource_namespace: pro, name: a, reason: SecretNotFound}
            exp_annotations:
              summary: "ApolloEnvironment pro/a needs a person: SecretNotFound."
              description: The message of the resource's Stalled condition says what to do.
      - {alertname: ApolloResourceStalled, eval_time: 10m, exp_alerts: []}
  - name: a resource that stays unready fires unless it is suspended
    interval: 1m
    input_series:
      - series: apollo_resource_ready{kind="ApolloEnvironment", resource_namespace="pro", name="a"}
        values: 0x40
      - series: apollo_resource_ready{kind="ApolloEnvironment", resource_namespace="pro", name="suspended"}
        values: 0x40
      - series: apollo_resource_suspended{kind="ApolloEnvironment", resource_namespace="pro", name="suspended"}
        values: 1x40
    alert_rule_test:
      - {alertname: ApolloResourceNotReady, eval_time: 25m, exp_alerts: []}
      - alertname: ApolloResourceNotReady
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloEnvironment, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "ApolloEnvironment pro/a has not been ready for 30 minutes."
              description: The message of the resource's Ready condition says what it is waiting for.
  - name: only a failed migration fires
    interval: 1m
    input_series:
      - series: apollo_database_migration_state{kind="ApolloEnvironment", resource_namespace="pro", name="a", state="failed"}
        values: 1x20
      - series: apollo_database_migration_state{kind="ApolloEnvironment", resource_namespace="pro", name="b", state="contract_held"}
        values: 1x20
    alert_rule_test:
      - {alertname: ApolloDatabaseMigrationFailed, eval_time: 5m, exp_alerts: []}
      - alertname: ApolloDatabaseMigrationFailed
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloEnvironment, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "Database work for ApolloEnvironment pro/a fails."
              description: The message of the resource's DatabaseReady condition says what to do.
  - name: a Job is slow after an hour
    interval: 1m
    input_series:
      - series: apollo_database_job_start_time_seconds{kind="ApolloEnvironment", resource_namespace="pro", name="a"}
        values: 600x80
    alert_rule_test:
      - {alertname: ApolloDatabaseJobSlow, eval_time: 65m, exp_alerts: []}
      - alertname: ApolloDatabaseJobSlow
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: info, kind: ApolloEnvironment, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "A database Job for ApolloEnvironment pro/a has run for over an hour."
              description: A large table takes long to rebuild. Follow the Job's log.
  - name: ids are running out from 80 percent on, until the column is widened
    interval: 1m
    input_series:
      - series: apollo_database_id_usage_ratio{kind="ApolloEnvironment", resource_namespace="pro", name="a", table="InstanceConfig"}
        values: 0.79x9 0.8x9 0x9
    alert_rule_test:
      - {alertname: ApolloDatabaseIdsRunningOut, eval_time: 5m, exp_alerts: []}
      - alertname: ApolloDatabaseIdsRunningOut
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloEnvironment, resource_namespace: pro, name: a, table: InstanceConfig}
            exp_annotations:
              summary: "Table InstanceConfig of ApolloEnvironment pro/a has used 80% of its ids."
              description: Apollo can add no rows after the last id. The resource's status.database.warnings names the columns to widen.
      - {alertname: ApolloDatabaseIdsRunningOut, eval_time: 25m, exp_alerts: []}
  - name: a backup is overdue an hour after its time, until one succeeds
    interval: 1m
    input_series:
      - series: apollo_backup_due_timestamp_seconds{kind="ApolloEnvironment", resource_namespace="pro", name="a"}
        values: 600x80 87000x10
    alert_rule_test:
      - {alertname: ApolloBackupOverdue, eval_time: 65m, exp_alerts: []}
      - alertname: ApolloBackupOverdue
        eval_time: 75m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloEnvironment, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "A scheduled backup of ApolloEnvironment pro/a is over an hour late."
              description: Look at the resource's BackupReady condition and its newest ApolloBackup.
      - {alertname: ApolloBackupOverdue, eval_time: 85m, exp_alerts: []}
  - name: content that waits fires, unless it is suspended or has the alert for a stalled resource
    interval: 1m
    input_series:
      - {series: 'apollo_resource_ready{kind="ApolloConfig", resource_namespace="shop", name="waits"}', values: 0x20}
      - {series: 'apollo_resource_ready{kind="ApolloConfig", resource_namespace="shop", name="stalled"}', values: 0x20}
      - {series: 'apollo_resource_stalled{kind="ApolloConfig", resource_namespace="shop", name="stalled", reason="RolledBack"}', values: 1x20}
      - {series: 'apollo_resource_ready{kind="ApolloApp", resource_namespace="shop", name="suspended"}', values: 0x20}
      - {series: 'apollo_resource_suspended{kind="ApolloApp", resource_namespace="shop", name="suspended"}', values: 1x20}
    alert_rule_test:
      - {alertname: ApolloContentNotApplied, eval_time: 14m, exp_alerts: []}
      - alertname: ApolloContentNotApplied
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloConfig, resource_namespace: shop, name: waits}
            exp_annotations:
              summary: "ApolloConfig shop/waits has been waiting for Apollo for 15 minutes."
              description: Apollo may not have what the spec asks for. The message of the resource's Ready condition says why.
  - name: a stale mirror fires until it follows Apollo again
    interval: 1m
    input_series:
      - series: apollo_mirror_stale_since_timestamp_seconds{kind="ApolloConfigMirror", resource_namespace="shop", name="a"}
        values: 0x25 stale
    alert_rule_test:
      - {alertname: ApolloMirrorStale, eval_time: 19m, exp_alerts: []}
      - alertname: ApolloMirrorStale
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloConfigMirror, resource_namespace: shop, name: a}
            exp_annotations:
              summary: The target of mirror shop/a has not followed Apollo for over 15 minutes.
              description: Pods read its last good content. The message of the mirror's Ready condition says why.
      - {alertname: ApolloMirrorStale, eval_time: 27m, exp_alerts: []}
  - name: the well-known password fires after an hour
    interval: 1m
    input_series:
      - series: apollo_database_well_known_password{kind="ApolloPortal", resource_namespace="ops", name="p"}
        values: 1x70
    alert_rule_test:
      - {alertname: ApolloWellKnownPassword, eval_time: 55m, exp_alerts: []}
      - alertname: ApolloWellKnownPassword
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, kind: ApolloPortal, resource_namespace: ops, name: p}
            exp_annotations:
              summary: "Portal ops/p has the password from Apollo's documentation."
              description: Change the password of the account apollo.
  - name: a lost database fires after two minutes, and a brief check does not
    interval: 1m
    input_series:
      - series: apollo_database_down{kind="ApolloEnvironment", resource_namespace="pro", name="a"}
        values: 0 1 0x7 1x10
    alert_rule_test:
      - {alertname: ApolloDatabaseDown, eval_time: 3m, exp_alerts: []}
      - alertname: ApolloDatabaseDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, kind: ApolloEnvironment, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "ApolloEnvironment pro/a has lost its database."
              description: Nobody can publish. Do not restart the config service, which may be serving from its cache. The DatabaseReady condition names the cause.
  - name: a config service may start, but not stay without a pod
    interval: 1m
    input_series:
      - series: apollo_config_service_ready_pods{kind="ApolloEnvironment", resource_namespace="pro", name="a"}
        values: 0 0 1x7 0x10
    alert_rule_test:
      - {alertname: ApolloNoReadyConfigService, eval_time: 4m, exp_alerts: []}
      - alertname: ApolloNoReadyConfigService
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, resource_namespace: pro, name: a}
            exp_annotations:
              summary: "Environment pro/a has no ready config service."
              description: Clients cannot read their configuration. The message of the environment's Ready condition says why.
  - name: a few failed reads are fine, and missing namespaces are no failures
    interval: 1m
    input_series:
      - series: http_server_requests_seconds_count{container="apollo", namespace="pro", job="a-config", pod="p", uri="/configs/x", status="404"}
        values: 0+100x40
      - series: http_server_requests_seconds_count{container="apollo", namespace="pro", job="a-config", pod="p", uri="/configs/x", status="500"}
        values: 0+1x20 50+30x19
    alert_rule_test:
      - {alertname: ApolloReadsFailing, eval_time: 20m, exp_alerts: []}
      - alertname: ApolloReadsFailing
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, namespace: pro, job: a-config}
            exp_annotations:
              summary: "Over 5% of the reads from a-config fail."
              description: Look at the environment's DatabaseReady condition, and at the config service's log.
  - name: slow reads fire, and long polls do not
    interval: 1m
    input_series:
      - series: http_server_requests_seconds_count{container="apollo", namespace="pro", job="a-config", pod="p", uri="/configs/x"}
        values: 0+10x50
      - series: http_server_requests_seconds_sum{container="apollo", namespace="pro", job="a-config", pod="p", uri="/configs/x"}
        values: 0+1x20 50+30x29
      - series: http_server_requests_seconds_sum{container="apollo", namespace="pro", job="a-config", pod="p", uri="/notifications/v2"}
        values: 0+6000x50
    alert_rule_test:
      - {alertname: ApolloReadsSlow, eval_time: 20m, exp_alerts: []}
      - alertname: ApolloReadsSlow
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: pro, pod: p}
            exp_annotations:
              summary: "Reads from pro/p take over a second on average."
              description: Apollo's Java client gives up after 5 seconds. Look at the pod's connection pool, heap and processor time.
  - name: a moment of waiting for a connection is fine
    interval: 1m
    input_series:
      - series: hikaricp_connections_pending{container="apollo", namespace="pro", job="a-config", pod="p"}
        values: 0 5 5 0x6 5x10
    alert_rule_test:
      - {alertname: ApolloConnectionPoolExhausted, eval_time: 7m, exp_alerts: []}
      - alertname: ApolloConnectionPoolExhausted
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: pro, pod: p}
            exp_annotations:
              summary: "Threads of pro/p keep waiting for a connection to MySQL."
              description: MySQL is slow or away. More pods would add to its load.
  - name: a heap that stays nearly full fires
    interval: 1m
    input_series:
      - series: jvm_gc_live_data_size_bytes{container="apollo", namespace="pro", job="a-config", pod="p"}
        values: 80x15 90x15
      - series: jvm_gc_max_data_size_bytes{container="apollo", namespace="pro", job="a-config", pod="p"}
        values: 100x31
    alert_rule_test:
      - {alertname: ApolloHeapNearlyFull, eval_time: 15m, exp_alerts: []}
      - alertname: ApolloHeapNearlyFull
        eval_time: 28m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: pro, pod: p}
            exp_annotations:
              summary: "The heap of pro/p is nearly full."
              description: The pod exits when its heap runs out. Raise its memory limit, or add pods to share the clients.
  - name: a pod near its limit of connections fires
    interval: 1m
    input_series:
      - series: tomcat_connections_current_connections{container="apollo", namespace="pro", job="a-config", pod="p"}
        values: 5000x10 7000x10
      - series: tomcat_connections_config_max_connections{container="apollo", namespace="pro", job="a-config", pod="p"}
        values: 8192x21
    alert_rule_test:
      - {alertname: ApolloTooManyClients, eval_time: 10m, exp_alerts: []}
      - alertname: ApolloTooManyClients
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: pro, pod: p}
            exp_annotations:
              summary: "Pod pro/p has used over 80% of its connections."
              description: At its limit, further clients wait without an answer. Add config service pods.
