{{- $web := list . "web" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "airfield.metadata" $web | nindent 2 }}
spec:
  replicas: {{ .Values.web.replicas }}
  strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } }
  selector:
    matchLabels:
      {{- include "airfield.selector" $web | nindent 6 }}
  template:
    metadata:
      {{- include "airfield.podMetadata" $web | nindent 6 }}
    spec:
      {{- include "airfield.pod" $web | nindent 6 }}
      terminationGracePeriodSeconds: {{ add .Values.web.drainSeconds .Values.shutdownGraceSeconds 5 }}
      topologySpreadConstraints:
        {{- include "airfield.spread" $web | nindent 8 }}
      containers:
        - args: [web/apps/web/server.js]
          {{- include "airfield.container" $web | nindent 10 }}
          {{- include "airfield.probes" . | nindent 10 }}
          ports: [{ name: http, containerPort: 3000 }]
          lifecycle: { preStop: { exec: { command: [sleep, {{ quote .Values.web.drainSeconds }}] } } }
---
apiVersion: v1
kind: Service
metadata:
  {{- include "airfield.metadata" $web | nindent 2 }}
  annotations: {{ toJson .Values.web.service.annotations }}
spec:
  type: {{ .Values.web.service.type }}
  selector:
    {{- include "airfield.selector" $web | nindent 4 }}
  ports: [{ name: http, port: {{ .Values.web.service.port }}, targetPort: http }]
