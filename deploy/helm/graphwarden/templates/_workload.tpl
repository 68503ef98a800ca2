{{/*
These take a part, a dict of:
  root, part, cluster   as the names do
  values                its section of the values
  args                  its command line
  env, secrets          its variables, with values and with references; empty ones are left out
  healthPort            where it serves probes and metrics, if it keeps running
  port                  where it serves its callers, if it has any
*/}}

{{- define "graphwarden.pod" -}}
{{- toYaml (mergeOverwrite (deepCopy .root.Values.pod) (deepCopy (dig "values" "pod" dict .))) -}}
{{- end -}}

{{- define "graphwarden.container" -}}
{{- $all := .root.Values -}}
{{- $pod := include "graphwarden.pod" . | fromYaml -}}
{{- $tls := include "graphwarden.tls" . -}}
{{- $ca := or $all.tls.ca (include "graphwarden.generates" .root) -}}
name: graphwarden-{{ .part }}
image: {{ printf "%s:%s" $all.image.repository ($all.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $all.image.pullPolicy }}
args:
  {{- range .args }}
  - {{ quote . }}
  {{- end }}
  {{- if .healthPort }}
  - {{ printf "--host=%s" $all.listenHost | quote }}
  {{- range .values.extraArgs }}
  - {{ quote . }}
  {{- end }}
  {{- end }}
  {{- if .port }}
  {{- $name := include "graphwarden.name" . }}
  {{- $namespace := .root.Release.Namespace }}
  {{- $hosts := list $name (printf "%s.%s" $name $namespace) (printf "%s.%s.svc" $name $namespace) (include "graphwarden.host" .) }}
  - {{ concat $hosts (.values.allowHosts | default list) | join "," | printf "--allow-host=%s" | quote }}
  {{- end }}
  {{- if $tls }}
  - --tls-cert=/etc/graphwarden/tls/tls.crt
  - --tls-key=/etc/graphwarden/tls/tls.key
  {{- end }}
env:
  - { name: GRAPHWARDEN_LOG_LEVEL, value: {{ $all.logLevel }} }
  {{- if .sidecar }}
  - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
  {{- end }}
  {{- if $ca }}
  - { name: NODE_EXTRA_CA_CERTS, value: /etc/graphwarden/ca/ca.crt }
  {{- end }}
  {{- /* Secrets come first, as a value can refer only to the variables above it. */}}
  {{- $secrets := merge (ternary (dict "GRAPHWARDEN_METRICS_TOKEN" $all.metricsToken) dict (hasKey . "healthPort")) .secrets }}
  {{- range $name, $ref := $secrets }}
  {{- if $ref }}
  - name: {{ $name }}
    valueFrom:
      secretKeyRef: {{ include "graphwarden.secretRef" (dict "root" $.root "ref" $ref) }}
  {{- end }}
  {{- end }}
  {{- range $name, $value := .env }}
  {{- if $value }}
  - { name: {{ $name }}, value: {{ quote $value }} }
  {{- end }}
  {{- end }}
  {{- with $pod.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- /* A sidecar that was not ready would take the engine's pod out of its Services. */}}
{{- if and .healthPort (not .sidecar) }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $tls) }}
ports:
  - { name: metrics{{ if $tls }}-tls{{ end }}, containerPort: {{ .healthPort }} }
  {{- if and .port (ne (int .port) (int .healthPort)) }}
  - { name: traffic, containerPort: {{ .port }} }
  {{- end }}
# A part may wait for the database, and apply migrations, before it listens.
startupProbe:
  httpGet: { path: /healthz, port: {{ .healthPort }}, scheme: {{ $scheme }} }
  periodSeconds: 2
  failureThreshold: 150
livenessProbe:
  httpGet: { path: /healthz, port: {{ .healthPort }}, scheme: {{ $scheme }} }
  timeoutSeconds: 5
  failureThreshold: 6
# A coordinator that is cut off from the database must leave its Service, or agents would stay on it and lose their leases.
readinessProbe:
  httpGet: { path: /readyz, port: {{ .healthPort }}, scheme: {{ $scheme }} }
  periodSeconds: 5
  timeoutSeconds: 3
{{- end }}
{{- if .port }}
# Nodes go on sending new connections to a pod for a moment after it is told to stop.
lifecycle:
  preStop:
    exec: { command: [sleep, "5"] }
{{- end }}
resources: {{ toJson $pod.resources }}
securityContext:
  runAsNonRoot: true
  {{- /* The engine's pod may name root for all its containers. */}}
  {{- if .sidecar }}
  runAsUser: 1000
  {{- end }}
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
  {{- if .sidecar }}
  seccompProfile: { type: RuntimeDefault }
  {{- end }}
{{- if or $tls $ca (eq .part "gateway") }}
volumeMounts:
  {{- if eq .part "gateway" }}
  - { name: graphwarden-data, mountPath: /var/lib/graphwarden }
  {{- end }}
  {{- if $tls }}
  - { name: graphwarden-tls, mountPath: /etc/graphwarden/tls, readOnly: true }
  {{- end }}
  {{- if $ca }}
  - { name: graphwarden-ca, mountPath: /etc/graphwarden/ca, readOnly: true }
  {{- end }}
{{- end }}
{{- end -}}

{{- define "graphwarden.volumes" -}}
{{- $all := .root.Values -}}
{{- if eq .part "gateway" }}
- { name: graphwarden-data, emptyDir: {} }
{{- end }}
{{- if include "graphwarden.tls" . }}
- { name: graphwarden-tls, secret: { secretName: {{ $all.tls.secretName | default (include "graphwarden.name" (dict "root" .root "part" "tls")) | quote }} } }
{{- end }}
{{- if include "graphwarden.generates" .root }}
- { name: graphwarden-ca, configMap: { name: {{ include "graphwarden.name" (dict "root" .root "part" "ca") }} } }
{{- end }}
{{- with $all.tls.ca }}
- name: graphwarden-ca
  secret:
    secretName: {{ .name | default $all.secretName | quote }}
    items: [{ key: {{ quote .key }}, path: ca.crt }]
{{- end }}
{{- end -}}

{{/* `init` is a part that runs first. */}}
{{- define "graphwarden.podTemplate" -}}
{{- $pod := include "graphwarden.pod" . | fromYaml -}}
metadata:
  labels:
    {{- merge (include "graphwarden.labels" . | fromYaml) $pod.labels | toYaml | nindent 4 }}
  {{- if include "graphwarden.generates" .root }}
  {{- /* A process reads its authorities only at its start. */}}
  {{- $_ := set $pod.annotations "graphwarden/authority" (include "graphwarden.certificate" .root | fromYaml | dig "ca.crt" "" | sha256sum) }}
  {{- end }}
  {{- with $pod.annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  automountServiceAccountToken: false
  # They would add variables that begin with GRAPHWARDEN_.
  enableServiceLinks: false
  restartPolicy: {{ if .healthPort }}Always{{ else }}OnFailure{{ end }}
  terminationGracePeriodSeconds: 45
  {{- range $field := list "securityContext" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $pod $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- with .root.Values.image.pullSecrets }}
  imagePullSecrets: {{ toJson . }}
  {{- end }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "graphwarden.selector" . | nindent 10 }}
  {{- with .init }}
  initContainers:
    - {{ include "graphwarden.container" . | indent 6 | trim }}
  {{- end }}
  containers:
    - {{ include "graphwarden.container" . | indent 6 | trim }}
  {{- with include "graphwarden.volumes" . | trim }}
  volumes:
    {{- nindent 4 . }}
  {{- end }}
{{- end -}}

{{/* A Deployment, with a Service if the part has callers, and a disruption budget if it has several pods. */}}
{{- define "graphwarden.workload" }}
{{- $replicas := dig "replicas" 1 .values | int }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "graphwarden.metadata" . | nindent 2 }}
spec:
  replicas: {{ $replicas }}
  {{- if eq .part "agent" }}
  # An agent is not ready while the engine is down, which would stall a rolling update.
  strategy: { type: Recreate }
  {{- else }}
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }
  {{- end }}
  selector:
    matchLabels:
      {{- include "graphwarden.selector" . | nindent 6 }}
  template:
    {{- include "graphwarden.podTemplate" . | nindent 4 }}
{{- if .port }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "graphwarden.metadata" . | nindent 2 }}
  {{- with dig "service" "annotations" dict .values }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  type: {{ dig "service" "type" "ClusterIP" .values }}
  selector:
    {{- include "graphwarden.selector" . | nindent 4 }}
  ports:
    - name: {{ if include "graphwarden.tls" . }}https{{ else }}http{{ end }}
      appProtocol: {{ if include "graphwarden.tls" . }}https{{ else }}http{{ end }}
      port: {{ .port }}
      targetPort: {{ .port }}
{{- end }}
{{- if gt $replicas 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "graphwarden.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "graphwarden.selector" . | nindent 6 }}
{{- end }}
{{- end -}}
