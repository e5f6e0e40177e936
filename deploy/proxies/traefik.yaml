# Traefik in front of the workloads of the environment shop. Run it in this folder.
global:
  checkNewVersion: false
  sendAnonymousUsage: false

entryPoints:
  web:
    address: 127.0.0.1:8000

providers:
  # The two intervals together must stay well below each workload's update.grace, which defaults to 2s.
  providersThrottleDuration: 100ms
  http:
    endpoint: http://127.0.0.1:7480/v1/environments/shop/endpoints/traefik
    pollInterval: 500ms
    headers:
      Authorization: Bearer READ_TOKEN
  file:
    filename: traefik-routers.yaml
