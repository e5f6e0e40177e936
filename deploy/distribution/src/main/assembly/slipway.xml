<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>slipway</id>

  <fileSets>
    <fileSet>
      <directory>src/main/bin</directory>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </fileSet>
    <!-- The class path of a node's proxy. -->
    <fileSet>
      <directory>${project.basedir}/../../proxy/target/lib</directory>
      <outputDirectory>lib/proxy</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}/../..</directory>
      <outputDirectory/>
      <includes>
        <include>CHANGELOG.md</include>
        <include>CONTRIBUTING.md</include>
        <include>README.md</include>
        <include>deploy/compose/**</include>
        <include>deploy/image/**</include>
        <include>deploy/kafka/**</include>
        <include>deploy/kubernetes/**</include>
        <include>deploy/systemd/**</include>
        <include>deploy/proxies/**</include>
        <include>deploy/grafana/**</include>
        <include>docs/**</include>
        <include>examples/**</include>
      </includes>
      <excludes>
        <exclude>deploy/compose/.env</exclude>
        <exclude>deploy/kafka/grant</exclude>
        <exclude>examples/**/*.img</exclude>
        <exclude>examples/**/*.war</exclude>
      </excludes>
    </fileSet>
  </fileSets>

  <files>
    <file>
      <source>${project.basedir}/../../proxy/target/slipway-proxy-${project.version}.jar</source>
      <outputDirectory>lib/proxy</outputDirectory>
    </file>
    <file>
      <source>${project.basedir}/../kafka/grant</source>
      <outputDirectory>deploy/kafka</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
  </files>

  <!-- The client runs on the first folder alone, so that it starts quickly. The servers use both. -->
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib/client</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <includes>
        <include>dev.slipway:slipway-cli</include>
      </includes>
    </dependencySet>
    <dependencySet>
      <outputDirectory>lib/server</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <useTransitiveFiltering>true</useTransitiveFiltering>
      <excludes>
        <exclude>dev.slipway:slipway-cli</exclude>
        <exclude>dev.slipway:slipway-war-runner</exclude>
      </excludes>
    </dependencySet>
    <!-- RocksDB would copy its library to the temporary folder at each start, and a kill would leave it there. -->
    <dependencySet>
      <outputDirectory>lib/native</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>org.rocksdb:rocksdbjni</include>
      </includes>
      <unpack>true</unpack>
      <unpackOptions>
        <includes>
          <include>librocksdbjni-linux64.so</include>
          <include>librocksdbjni-linux-aarch64.so</include>
        </includes>
      </unpackOptions>
    </dependencySet>
    <!-- The class path of a WAR's own JVM. It has a copy of what it shares with the gateway. -->
    <dependencySet>
      <outputDirectory>lib/tomcat</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>dev.slipway:slipway-war-runner</include>
        <include>org.apache.tomcat.embed:*</include>
        <include>org.apache.tomcat:jakartaee-migration</include>
        <include>org.eclipse.jdt:ecj</include>
        <include>jakarta.annotation:jakarta.annotation-api</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
