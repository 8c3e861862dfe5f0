# The Java part of buf.gen.yaml, which gen/java/pom.xml runs.
version: v2
managed:
  enabled: true
  disable:
    - file_option: java_package
  override:
    - file_option: go_package_prefix
      value: wardwatch.invalid/api
plugins:
  - protoc_builtin: java
    out: gen/java/src/main/java
  - local: grpc_java_plugin
    out: gen/java/src/main/java
