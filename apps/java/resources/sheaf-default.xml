<?xml version="1.0"?>
<!-- The defaults of a program that `sheaf jar` starts. The program and -D can change them. -->
<configuration>
  <property>
    <name>fs.file.impl</name>
    <value>sheaf.hadoop.LocalFiles</value>
  </property>
</configuration>
