{{- range $name, $_ := .Values.clusters }}
{{- $cluster := include "graphwarden.cluster" (dict "root" $ "name" $name) | fromYaml }}
{{- $parts := dict }}
{{- $wanted := list "declare" "agent" "gateway" }}
{{- if and (eq $cluster.engine "janusgraph") $cluster.opensearch }}
  {{- $wanted = concat $wanted (ternary (list "indexer" "shield") (list "indexer") $cluster.shield.enabled) }}
{{- end }}
{{- range $wanted }}
  {{- $part := include (printf "graphwarden.%s" .) (dict "root" $ "cluster" $cluster) | fromYaml }}
  {{- $_ := set $part "root" $ }}
  {{- $_ := set $part "cluster" $cluster }}
  {{- $_ := set $part "values" (get $cluster (ternary "agent" . (eq . "declare"))) }}
  {{- $_ := set $parts . $part }}
{{- end }}

{{- range without $wanted "declare" "agent" }}
{{ include "graphwarden.workload" (get $parts .) }}
{{- end }}

{{- if not $cluster.agent.sidecar }}
{{ include "graphwarden.workload" (set $parts.agent "init" $parts.declare) }}
{{- else }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "graphwarden.metadata" $parts.declare | nindent 2 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  template:
    {{- include "graphwarden.podTemplate" $parts.declare | nindent 4 }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "graphwarden.metadata" (dict "root" $ "cluster" $cluster "part" "sidecar") | nindent 2 }}
data:
  # For the engine's StatefulSet or Deployment. The chart never applies it.
  patch.yaml: |
    spec:
      template:
        spec:
          {{- with $.Values.image.pullSecrets }}
          imagePullSecrets: {{ toJson . }}
          {{- end }}
          initContainers:
            - restartPolicy: Always
              {{- include "graphwarden.container" (set $parts.agent "sidecar" true) | nindent 14 }}
          {{- with include "graphwarden.volumes" $parts.agent | trim }}
          volumes:
            {{- nindent 12 . }}
          {{- end }}
{{- end }}

{{- $servers := $cluster.servers }}
{{- $master := and $servers.masterSelector (merge (dict) $servers.masterSelector ($servers.selector | default dict)) }}
{{- range $part, $selector := dict "servers" $servers.selector "master" $master }}
{{- if $selector }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "graphwarden.metadata" (dict "root" $ "cluster" $cluster "part" $part "namespace" $servers.namespace) | nindent 2 }}
spec:
  clusterIP: None
  # Agents judge readiness themselves, and must not take a server that is starting or sick for one that has left.
  publishNotReadyAddresses: true
  selector: {{ toJson $selector }}
  ports:
    - { name: engine, port: {{ $servers.port }} }
{{- end }}
{{- end }}
{{- end }}
