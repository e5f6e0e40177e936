# A JSP on the node's own Tomcat. Make the WAR first:
#   jar -cf examples/greeter.war -C examples/war .
environment: war
workloads:
  greeter:
    artifact:
      path: greeter.war
    env:
      GREETING: Hello from a WAR
    ports:
      http: {}
    health:
      http: /
