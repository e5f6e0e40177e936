# A web server from a public image, and a job that reaches it at the address that it is given.
# The node needs Podman: see docs/containers.md.
environment: container
workloads:
  web:
    type: container
    artifact:
      image: busybox:1.37 # looked up once; every replica gets the same digest
    command: [sh, -c, "trap exit TERM; httpd -f -v -p ${PORT_HTTP} -h /www & wait"]
    files:
      /www/index.html: |
        Hello from replica ${SLIPWAY_REPLICA} on ${SLIPWAY_NODE}
    ports:
      http: {target: 80} # 80 inside, and a free port on the node
    health:
      http: /
    resources: {cpu: 0.25, memory: 32Mi}

  smoke-test:
    type: container
    lifecycle: job
    artifact:
      image: busybox:1.37
    command: [sh, -c, "wget -q -O - http://${WEB_HTTP_ADDRESS}/"]
    dependsOn: [web]
