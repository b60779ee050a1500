{{/* Short enough for the longest suffix. */}}
{{- define "airfield.name" -}}
{{- ternary .Release.Name (printf "%s-airfield" .Release.Name) (contains "airfield" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "airfield.metricsSecret" -}}
{{- .Values.monitoring.tokenSecret | default (printf "%s-metrics" (include "airfield.name" .)) -}}
{{- end }}

{{/* These take (list ROOT COMPONENT). */}}
{{- define "airfield.selector" -}}
app.kubernetes.io/name: airfield
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "airfield.labels" -}}
{{ include "airfield.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "airfield.metadata" -}}
name: {{ include "airfield.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "airfield.labels" . | nindent 2 }}
{{- end }}
