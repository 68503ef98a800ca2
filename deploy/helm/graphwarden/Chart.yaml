apiVersion: v2
name: graphwarden
description: A control plane and dashboard, installed beside a HugeGraph or JanusGraph release
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.25.0-0'
