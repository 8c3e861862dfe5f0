version: v2
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: gen/ts
    opt: [target=ts, import_extension=js]
