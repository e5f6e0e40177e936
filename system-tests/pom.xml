<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.slipway</groupId>
    <artifactId>slipway-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>slipway-system-tests</artifactId>
  <description>End-to-end tests and benchmarks against the packaged programs</description>

  <dependencies>
    <!-- Only so that the archive is built first. The tests know Slipway as its users do. -->
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-distribution</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Kafka's server and a registry, for the clusters that tests put together. -->
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-embedded</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- For the benchmarks' simulated nodes, which speak the private topics. -->
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-schemas</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openapitools.openapidiff</groupId>
      <artifactId>openapi-diff-core</artifactId>
      <version>2.1.7</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry.proto</groupId>
      <artifactId>opentelemetry-proto</artifactId>
      <version>1.11.0-alpha</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- For the code of kafka-acls.sh. The rest of what that needs comes with the embedded broker. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-tools</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- For the flists that the tests make. -->
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcprov-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:+UseSerialGC -Xmx1g -XX:TieredStopAtLevel=${tests.jit-level}</argLine>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <excludes>
            <exclude>**/OpenStackIT.java</exclude>
          </excludes>
          <environmentVariables>
            <!-- Its clean-up helper is an image that would have to be pulled. -->
            <TESTCONTAINERS_RYUK_DISABLED>true</TESTCONTAINERS_RYUK_DISABLED>
          </environmentVariables>
          <systemPropertyVariables>
            <slipway.archive>${project.basedir}/../deploy/distribution/target/slipway-${project.version}.tar.gz</slipway.archive>
            <slipway.proxies>${project.basedir}/../deploy/proxies</slipway.proxies>
            <slipway.scratch>${project.build.directory}/scratch</slipway.scratch>
            <!-- Dozens of short-lived servers share the machine, and none lives long enough to repay optimising. -->
            <slipway.java-options>-XX:TieredStopAtLevel=1</slipway.java-options>
            <!-- Making the archive takes a minute, which one class alone does not repay. -->
            <slipway.share-classes>true</slipway.share-classes>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Runs the benchmarks instead of the tests: mvn -q verify -Pbenchmark -DskipTests -->
    <profile>
      <id>benchmark</id>
      <properties>
        <tests.jit-level>4</tests.jit-level>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <skipTests>false</skipTests>
              <includes>
                <include>**/*Benchmark.java</include>
              </includes>
              <excludes>
                <exclude>**/ComparisonBenchmark.java</exclude>
              </excludes>
              <redirectTestOutputToFile>false</redirectTestOutputToFile>
              <systemPropertyVariables>
                <slipway.java-options>-XX:TieredStopAtLevel=4</slipway.java-options>
                <slipway.share-classes>false</slipway.share-classes>
                <junit.jupiter.execution.parallel.enabled>false</junit.jupiter.execution.parallel.enabled>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Runs the long fault run alone: mvn -q verify -Pfaults -DskipTests -->
    <profile>
      <id>faults</id>
      <properties>
        <faults.count>200</faults.count>
        <faults.deployments>2000</faults.deployments>
        <faults.users>40</faults.users>
        <faults.failovers>3</faults.failovers>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <skipTests>false</skipTests>
              <test>FaultsIT</test>
              <redirectTestOutputToFile>false</redirectTestOutputToFile>
              <systemPropertyVariables>
                <faults.count>${faults.count}</faults.count>
                <faults.deployments>${faults.deployments}</faults.deployments>
                <faults.users>${faults.users}</faults.users>
                <faults.failovers>${faults.failovers}</faults.failovers>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- Runs the tests against a real Keystone, Glance and Heat alone: mvn -q verify -Popenstack -DskipTests -->
    <profile>
      <id>openstack</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <skipTests>false</skipTests>
              <test>OpenStackIT</test>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- With the profile benchmark: runs only the comparison with Nomad, where loopback is the only network. -->
    <profile>
      <id>comparison</id>
      <properties>
        <it.test>ComparisonBenchmark</it.test>
        <jvm>${project.basedir}/src/test/isolated/bin/java</jvm>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <environmentVariables>
                <!-- Failsafe would name the wrapper's folder, and the wrapper would start itself. -->
                <JAVA_HOME>${java.home}</JAVA_HOME>
              </environmentVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
