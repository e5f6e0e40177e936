# A database with a volume, a migration job and a web app, started in that order. See shop/README.md.
environment: shop
workloads:
  db:
    artifact: {path: shop/db}
    command: [java, Database.java]
    ports: {http: {}}
    health: {tcp: http}
    volumes: {data: /var/lib/shop} # a process finds it at VOLUME_DATA; it outlives every version

  migrate:
    lifecycle: job # runs to its end when it is new or has changed
    artifact: {path: shop/migrate}
    command: [java, Migrate.java]
    dependsOn: [db] # starts once db is healthy, and gets DB_HTTP_ADDRESS

  web:
    artifact: {path: shop/web}
    command: [java, Storefront.java]
    files:
      shop.properties: |
        title = The Chandlery
        database = http://${DB_HTTP_ADDRESS}
    ports: {http: {}}
    health: {http: /}
    replicas: 2 # replaced one at a time, each only after its successor has stayed healthy for 10s
    dependsOn: [db, migrate]
