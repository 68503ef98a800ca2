global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yaml]

scrape_configs:
  - job_name: graphwarden
    authorization:
      credentials_file: /run/secrets/metrics-token
    static_configs:
      - targets: [graphwarden:7400]
      # Only the coordinator's own metrics name their cluster.
      - targets: [graphwarden:7402, graphwarden:7403]
        labels:
          cluster: local
