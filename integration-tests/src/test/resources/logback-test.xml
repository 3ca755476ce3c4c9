<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level [%thread] %logger{30} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.zookeeper" level="ERROR"/>
  <logger name="org.apache.curator" level="ERROR"/>
  <root level="INFO">
    <appender-ref ref="console"/>
  </root>
</configuration>
