{{- $worker := list . "worker" -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "airfield.metadata" $worker | nindent 2 }}
  annotations: {{ toJson .Values.worker.serviceAccountAnnotations }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "airfield.metadata" $worker | nindent 2 }}
spec:
  replicas: {{ .Values.worker.replicas }}
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      {{- include "airfield.selector" $worker | nindent 6 }}
  template:
    metadata:
      {{- include "airfield.podMetadata" $worker | nindent 6 }}
    spec:
      {{- include "airfield.pod" $worker | nindent 6 }}
      serviceAccountName: {{ include "airfield.name" . }}-worker
      terminationGracePeriodSeconds: {{ add .Values.shutdownGraceSeconds 5 }}
      topologySpreadConstraints:
        {{- include "airfield.spread" $worker | nindent 8 }}
      containers:
        - args: [lib/worker.js]
          {{- include "airfield.container" $worker | nindent 10 }}
          {{- include "airfield.probes" . | nindent 10 }}
          ports: [{ name: http, containerPort: 3000 }]
---
# Its name resolves to every worker, which is how a sleeping cluster's connections find them.
apiVersion: v1
kind: Service
metadata:
  {{- include "airfield.metadata" $worker | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "airfield.selector" $worker | nindent 4 }}
