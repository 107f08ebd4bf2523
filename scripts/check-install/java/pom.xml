<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>test.example</groupId>
  <artifactId>job</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>io.kubepatch</groupId>
      <artifactId>kubepatch</artifactId>
      <version>${kubepatch.version}</version>
    </dependency>
  </dependencies>
</project>
