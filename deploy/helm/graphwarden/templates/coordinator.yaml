{{- $values := .Values.coordinator -}}
{{- $args := list "coordinator" "--port=7400" -}}
{{- with $values.publicUrl }}{{ $args = append $args (printf "--public-url=%s" .) }}{{ end -}}

{{- $secrets := dict "DATABASE_URL" .Values.database "OPERATOR_TOKEN" .Values.operatorToken -}}
{{- range $kind, $ref := .Values.alerts -}}
  {{- $_ := set $secrets (printf "GRAPHWARDEN_%s_URL" (upper $kind)) $ref -}}
{{- end -}}
{{- $tokens := list "admin:operator=$(OPERATOR_TOKEN)" -}}
{{- range $place, $name := keys .Values.clusters | sortAlpha -}}
  {{- $cluster := include "graphwarden.cluster" (dict "root" $ "name" $name) | fromYaml -}}
  {{- $_ := set $secrets (printf "AGENT_TOKEN_%d" $place) $cluster.agentToken -}}
  {{- $tokens = append $tokens (printf "agent-%s:agent:%s=$(AGENT_TOKEN_%d)" $name $name $place) -}}
{{- end -}}

{{- $part := dict "root" . "part" "coordinator" "values" $values "port" 7400 "healthPort" 7400 "args" $args "secrets" $secrets "env" (dict "GRAPHWARDEN_TOKENS" (join " " $tokens)) -}}
{{ include "graphwarden.workload" $part }}

{{- with $values.ingress }}
{{- if .enabled }}
{{- $host := (required "coordinator.ingress takes its host from coordinator.publicUrl" $values.publicUrl | urlParse).hostname }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "graphwarden.metadata" $part | nindent 2 }}
  {{- $https := dict "nginx.ingress.kubernetes.io/backend-protocol" "HTTPS" }}
  {{- with merge (dict) .annotations (ternary (dict) $https (empty (include "graphwarden.tls" $part))) }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .tlsSecretName }}
  tls:
    - { hosts: [{{ quote $host }}], secretName: {{ quote . }} }
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "graphwarden.name" $part }}, port: { number: 7400 } }
{{- end }}
{{- end }}
