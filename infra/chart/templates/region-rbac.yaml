{{- if .Values.region.rbac }}
{{- $name := printf "%s:%s-worker" .Release.Namespace (include "airfield.name" .) }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "airfield.labels" (list . "worker") | nindent 4 }}
rules:
  - { apiGroups: [""], resources: [namespaces], verbs: [get, list, watch, create, patch, delete] }
  - { apiGroups: [""], resources: [pods], verbs: [list, watch, patch, delete] }
  - { apiGroups: [""], resources: [pods/log], verbs: [get] }
  - { apiGroups: [""], resources: [secrets, services], verbs: &keep [list, watch, create, patch, delete] }
  - { apiGroups: [apps], resources: [deployments], verbs: *keep }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: *keep }
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *keep }
  - { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *keep }
  {{- if eq .Values.region.router "ingress" }}
  - { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: *keep }
  {{- else if eq .Values.region.router "gateway" }}
  - { apiGroups: [gateway.networking.k8s.io], resources: [tlsroutes], verbs: *keep }
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ quote $name }}
  labels:
    {{- include "airfield.labels" (list . "worker") | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ quote $name }} }
subjects:
  - kind: ServiceAccount
    name: {{ include "airfield.name" . }}-worker
    namespace: {{ quote .Release.Namespace }}
{{- end }}
