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
  <artifactId>liquibase</artifactId>
  <packaging>pom</packaging>
  <profiles>
    <profile>
      <id>boot3</id>
      <dependencies>
        <dependency>
          <groupId>org.liquibase</groupId>
          <artifactId>liquibase-core</artifactId>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>boot4</id>
      <dependencies>
        <dependency>
          <groupId>org.springframework.boot</groupId>
          <artifactId>spring-boot-starter-liquibase</artifactId>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
