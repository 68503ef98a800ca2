{{- $monitoring := .Values.monitoring -}}
{{- $metadata := include "graphwarden.metadata" (dict "root" . "part" "monitoring") -}}

{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- merge (fromYaml $metadata) (dict "labels" $monitoring.labels) | toYaml | nindent 2 }}
spec:
  # The rules look for a job of this name.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "graphwarden.selector" (dict "root" .) | nindent 6 }}
  podMetricsEndpoints:
    {{- range ternary (list "metrics") (list "metrics" "metrics-tls") (not (or .Values.tls.secretName .Values.tls.generate)) }}
    - port: {{ . }}
      authorization:
        credentials: {{ include "graphwarden.secretRef" (dict "root" $ "ref" $.Values.metricsToken) }}
      # Only the coordinator's own metrics name their cluster.
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_label_graphwarden_cluster], targetLabel: cluster }
      {{- if eq . "metrics-tls" }}
      scheme: https
      tlsConfig:
        serverName: {{ include "graphwarden.host" (dict "root" $ "part" "coordinator") }}
        {{- if include "graphwarden.generates" $ }}
        ca:
          configMap: { name: {{ include "graphwarden.name" (dict "root" $ "part" "ca") }}, key: ca.crt }
        {{- end }}
        {{- with $.Values.tls.ca }}
        ca:
          secret: {{ include "graphwarden.secretRef" (dict "root" $ "ref" .) }}
        {{- end }}
      {{- end }}
    {{- end }}
{{- end }}

{{- if $monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (fromYaml $metadata) (dict "labels" $monitoring.labels) | toYaml | nindent 2 }}
spec:
  {{- .Files.Get "files/prometheus-rules.yaml" | nindent 2 }}
{{- end }}

{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- merge (fromYaml $metadata) (dict "labels" (dict "grafana_dashboard" "1")) | toYaml | nindent 2 }}
data:
  graphwarden.json: |
    {{- .Files.Get "files/grafana-dashboard.json" | nindent 4 }}
{{- end }}
