# A small web app that needs only the JDK. Deploy it, change the greeting, and deploy it again.
environment: hello
workloads:
  web:
    artifact:
      path: hello # a folder beside this file, which the client uploads
    command: [java, Hello.java]
    env:
      GREETING: Hello from Slipway
    ports:
      http: {} # the node picks a free port and passes it as PORT_HTTP
    health:
      http: /healthz
