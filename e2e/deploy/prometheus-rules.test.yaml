# For `promtool test rules`. Each rule has a case that must fire it, and a near miss that must not.
rule_files: [../../deploy/helm/graphwarden/files/prometheus-rules.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy fleet, with troubles that pass or that others cover
    interval: 1m
    input_series:
      - { series: 'graphwarden_coordinator_revision{instance="a"}', values: 1+1x30 }
      - { series: 'up{job="graphwarden",instance="b"}', values: 1x26 0 0 0 0 }
      - { series: 'up{job="node",instance="n"}', values: 0x30 }
      - { series: 'graphwarden_coordinator_state_age_seconds{instance="a"}', values: 0x30 }
      - { series: 'graphwarden_coordinator_state_age_seconds{instance="b"}', values: 0+60x30 }
      - series: graphwarden_coordinator_delivery_failures_total{destination="slack"}
        values: 0+1x30
      - { series: 'graphwarden_coordinator_deliveries_total{destination="slack"}', values: 0+1x30 }
      - { series: 'graphwarden_coordinator_delivery_leader{destination="slack"}', values: 1x30 }
      - series: graphwarden_coordinator_open_alerts{cluster="c",kind="replicaLost",severity="warning"}
        values: 1x30
      - { series: 'graphwarden_gateway_requests_total{cluster="busy",code="5xx"}', values: 0+60x30 }
      - series: graphwarden_gateway_requests_total{cluster="busy",code="2xx"}
        values: 0+6000x30
      - { series: 'graphwarden_gateway_requests_total{cluster="idle",code="5xx"}', values: 0+1x30 }
      - { series: 'graphwarden_gateway_held_requests{instance="g"}', values: 3x26 0 3 3 3 }
      - { series: 'graphwarden_gateway_table_save_failures_total{instance="g"}', values: 0 1x30 }
      - { series: 'graphwarden_shield_database_up{instance="s"}', values: 1x29 0 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 30m, exp_samples: [] }

  - name: everything is wrong
    interval: 1m
    input_series:
      - { series: 'up{job="ops/graphwarden",instance="b"}', values: 0x30 }
      - { series: 'graphwarden_coordinator_state_age_seconds{instance="b"}', values: 0+60x30 }
      - series: graphwarden_coordinator_delivery_failures_total{destination="heartbeat"}
        values: 0+1x30
      - { series: 'graphwarden_coordinator_delivery_leader{destination="heartbeat"}', values: 1x30 }
      - series: graphwarden_coordinator_open_alerts{cluster="c",kind="replicaLost",severity="warning"}
        values: 2x30
      - { series: 'graphwarden_gateway_requests_total{cluster="c",code="5xx"}', values: 0+60x30 }
      - { series: 'graphwarden_gateway_requests_total{cluster="c",code="2xx"}', values: 0+180x30 }
      - { series: 'graphwarden_gateway_held_requests{instance="g"}', values: 3x30 }
      - { series: 'graphwarden_gateway_table_save_failures_total{instance="g"}', values: 0+1x30 }
      - { series: 'graphwarden_shield_database_up{instance="s"}', values: 0x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="GraphwardenCoordinatorsDown"}', value: 1 }
          - { labels: '{alertname="GraphwardenPartDown"}', value: 1 }
          - { labels: '{alertname="GraphwardenDatabaseUnreachable"}', value: 1 }
          - { labels: '{alertname="GraphwardenDeliveryFailing"}', value: 1 }
          - { labels: '{alertname="GraphwardenGatewayErrors"}', value: 1 }
          - { labels: '{alertname="GraphwardenGatewayHolding"}', value: 1 }
          - { labels: '{alertname="GraphwardenGatewayCannotSave"}', value: 1 }
          - { labels: '{alertname="GraphwardenShieldCannotQueue"}', value: 1 }
          - { labels: '{alertname="GraphwardenAlertOpen"}', value: 1 }
    alert_rule_test:
      - alertname: GraphwardenGatewayErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { cluster: c, severity: critical }
            exp_annotations:
              summary: 25% of the requests to c fail.
              description: >-
                The dashboard's overview shows whether replicas are ready. If they are, the errors
                are the engine's own, so read its log.
