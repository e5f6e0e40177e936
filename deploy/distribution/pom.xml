<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.slipway</groupId>
    <artifactId>slipway-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>slipway-distribution</artifactId>
  <packaging>pom</packaging>
  <description>The archive that users install</description>

  <properties>
    <archive.format>tar.gz</archive.format>
    <archive.directory>${project.build.directory}</archive.directory>
  </properties>

  <dependencies>
    <!-- First, so that a library which the client shares with the servers counts as the client's. -->
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-standalone</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.slipway</groupId>
      <artifactId>slipway-war-runner</artifactId>
    </dependency>
    <!-- The gateway needs these too. Named here, they do not count as the WAR runner's alone. -->
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-el</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-websocket</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>slipway-${project.version}</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <configuration>
          <descriptors>
            <descriptor>src/main/assembly/slipway.xml</descriptor>
          </descriptors>
          <formats>${archive.format}</formats>
          <outputDirectory>${archive.directory}</outputDirectory>
          <appendAssemblyId>false</appendAssemblyId>
          <attach>false</attach>
          <tarLongFileMode>posix</tarLongFileMode>
        </configuration>
        <executions>
          <execution>
            <id>archive</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The archive's content as a folder, which is all that ./slipway needs. -->
    <profile>
      <id>unpacked</id>
      <properties>
        <archive.format>dir</archive.format>
        <archive.directory>${project.build.directory}/unpacked</archive.directory>
      </properties>
    </profile>
  </profiles>
</project>
