<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{20} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.slipway" level="info"/>
  <root level="warn">
    <appender-ref ref="out"/>
  </root>
</configuration>
