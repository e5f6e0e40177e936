<!-- For the brokers and the registry of the fault suite. -->
<configuration>
  <appender name="output" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{ISO8601} %level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.kafka.controller" level="info"/>
  <logger name="kafka.coordinator.transaction" level="info"/>
  <logger name="org.apache.kafka.coordinator.group" level="info"/>
  <root level="warn">
    <appender-ref ref="output"/>
  </root>
</configuration>
