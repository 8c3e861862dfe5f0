module wardwatch.invalid/example

go 1.19

require (
	google.golang.org/grpc v1.56.3
	google.golang.org/protobuf v1.33.0
	wardwatch.invalid/api v0.0.0
)

replace wardwatch.invalid/api => ../../gen/go
