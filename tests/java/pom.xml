<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars that the tests load our XMI with. Nothing is built here. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>s3cas</groupId>
  <artifactId>s3cas-test-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-core</artifactId>
      <version>3.5.0</version>
    </dependency>
  </dependencies>
</project>
