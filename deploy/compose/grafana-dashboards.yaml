apiVersion: 1
providers:
  - name: Slipway
    type: file
    options: {path: /etc/grafana/dashboards}
