<?xml version="1.0" encoding="UTF-8"?>
<!-- The Java client with its benchmark. The client alone is java/. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example.conan</groupId>
  <artifactId>clients</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <modules>
    <module>java</module>
    <module>bench/java</module>
  </modules>
</project>
