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
      http: {stable: 7380} # this address stays. Behind it each instance gets a free port, as PORT_HTTP
    health:
      http: /healthz
