# The TypeScript part of buf.gen.yaml, which needs only npm. The managed options end up in the
# generated descriptors, so they must be the same in both.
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
