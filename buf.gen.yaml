# All four clients. docs/clients.md lists the Debian packages that hold the plugins.
version: v2
managed:
  enabled: true
  disable:
    - file_option: java_package
  override:
    - file_option: go_package_prefix
      value: wardwatch.invalid/api
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: gen/ts
    opt: [target=ts, import_extension=js]
  - protoc_builtin: python
    out: gen/python
  - protoc_builtin: pyi
    out: gen/python
  - local: grpc_python_plugin
    out: gen/python
  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: gen/go
    opt: paths=source_relative
  - protoc_builtin: java
    out: gen/java/src/main/java
  - local: grpc_java_plugin
    out: gen/java/src/main/java
