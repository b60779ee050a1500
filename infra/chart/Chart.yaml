apiVersion: v2
name: airfield
description: Kubernetes control planes as a service
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
