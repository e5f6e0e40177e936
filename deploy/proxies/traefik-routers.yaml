# Slipway provides the services, named ENVIRONMENT_WORKLOAD_PORT. The routers are yours.
http:
  routers:
    shop:
      rule: PathPrefix(`/`)
      service: shop_web_http@http
