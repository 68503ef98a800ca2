{{- if include "graphwarden.generates" . }}
{{- $data := include "graphwarden.certificate" . | fromYaml }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "graphwarden.metadata" (dict "root" . "part" "tls") | nindent 2 }}
data: {{ toJson $data }}

{{- /* Sidecars and preStop hooks read it in the engine's namespace. */}}
{{- $namespaces := list .Release.Namespace }}
{{- range .Values.clusters }}
  {{- $namespaces = append $namespaces (dig "servers" "namespace" $.Release.Namespace .) }}
{{- end }}
{{- range uniq $namespaces }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "graphwarden.metadata" (dict "root" $ "part" "ca" "namespace" .) | nindent 2 }}
data:
  ca.crt: {{ get $data "ca.crt" | b64dec | quote }}
{{- end }}
{{- end }}
