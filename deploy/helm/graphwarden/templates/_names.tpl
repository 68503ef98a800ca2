{{/* What the name of every object begins with. */}}
{{- define "graphwarden.prefix" -}}
{{- ternary .Release.Name (printf "%s-graphwarden" .Release.Name) (contains "graphwarden" .Release.Name) -}}
{{- end -}}

{{/*
The templates below take a dict of `root`, `part` and, except for the coordinator, `cluster`.

A name that would be too long or hold an underscore is changed, and gets a hash that keeps it unique.
*/}}
{{- define "graphwarden.name" -}}
{{- $name := list (include "graphwarden.prefix" .root) (dig "cluster" "name" "" .) .part | compact | join "-" -}}
{{- if or (gt (len $name) 63) (regexMatch "[_.]" $name) -}}
{{- printf "%s-%s" (regexReplaceAll "[_.]" $name "-" | trunc 54) (sha256sum $name | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{/* The Service's name in full, which spares each lookup the search list. */}}
{{- define "graphwarden.host" -}}
{{- printf "%s.%s.svc.%s" (include "graphwarden.name" .) (.namespace | default .root.Release.Namespace) .root.Values.clusterDomain -}}
{{- end -}}

{{- define "graphwarden.selector" -}}
app.kubernetes.io/name: graphwarden
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .part }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- with .cluster }}
graphwarden/cluster: {{ .name | quote }}
{{- end }}
{{- end -}}

{{- define "graphwarden.labels" -}}
{{ include "graphwarden.selector" . }}
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .root.Chart.Name .root.Chart.Version }}
{{- end -}}

{{- define "graphwarden.metadata" -}}
name: {{ include "graphwarden.name" . }}
namespace: {{ .namespace | default .root.Release.Namespace | quote }}
labels:
  {{- include "graphwarden.labels" . | nindent 2 }}
{{- end -}}

{{/* Not empty when the part serves HTTPS. */}}
{{- define "graphwarden.tls" -}}
{{- if and .root.Values.tls.secretName (has .part .root.Values.tls.parts) }}true{{ end -}}
{{- if and (include "graphwarden.generates" .root) (eq .part "coordinator") }}true{{ end -}}
{{- end -}}

{{- define "graphwarden.url" -}}
{{ if include "graphwarden.tls" . }}https{{ else }}http{{ end }}://{{ include "graphwarden.host" . }}:{{ .port }}
{{- end -}}

{{- define "graphwarden.coordinatorUrl" -}}
{{- include "graphwarden.url" (dict "root" . "part" "coordinator" "port" 7400) -}}
{{- end -}}

{{/* Takes `root` and `ref`. */}}
{{- define "graphwarden.secretRef" -}}
{ name: {{ .ref.name | default .root.Values.secretName | quote }}, key: {{ .ref.key | quote }} }
{{- end -}}
