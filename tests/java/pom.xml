<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars that the tests load our files with. Nothing is built here. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>s3cas</groupId>
  <artifactId>s3cas-test-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- UIMA's older version would silence cTAKES's errors. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>2.0.13</version>
    </dependency>
    <dependency>
      <groupId>org.apache.ctakes</groupId>
      <artifactId>ctakes-core</artifactId>
      <version>6.0.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-core</artifactId>
      <version>3.5.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.uima</groupId>
      <artifactId>uimaj-io-json</artifactId>
      <version>0.5.0</version>
    </dependency>
  </dependencies>
</project>
