<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of cTAKES's default pipeline. Nothing is built here. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>s3cas</groupId>
  <artifactId>s3cas-benchmark-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.ctakes</groupId>
      <artifactId>ctakes-clinical-pipeline</artifactId>
      <version>4.0.0.1</version>
      <exclusions>
        <!-- The stock dictionaries, which need a UMLS licence. -->
        <exclusion>
          <groupId>net.sourceforge.ctakesresources</groupId>
          <artifactId>*</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.apache.ctakes</groupId>
          <artifactId>ctakes-ytex-uima</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.ctakes</groupId>
      <artifactId>ctakes-dictionary-lookup-fast</artifactId>
      <version>4.0.0.1</version>
      <exclusions>
        <exclusion>
          <groupId>net.sourceforge.ctakesresources</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
