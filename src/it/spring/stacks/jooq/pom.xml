<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>example</groupId>
    <artifactId>spring-examples</artifactId>
    <version>1</version>
    <relativePath>../..</relativePath>
  </parent>
  <artifactId>jooq</artifactId>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jooq</artifactId>
    </dependency>
  </dependencies>
  <profiles>
    <!-- The jOOQ that Boot 4 picks needs Java 21. -->
    <profile>
      <id>java17</id>
      <activation>
        <jdk>[17,21)</jdk>
      </activation>
      <dependencies>
        <dependency>
          <groupId>org.jooq</groupId>
          <artifactId>jooq</artifactId>
          <version>3.19.35</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
