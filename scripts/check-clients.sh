#!/usr/bin/env bash
# Checks that gen/ is up to date, then runs the four examples against the real service: today's, and
# those of each release in test/upgrade, which are built on that release's own protos.
# Run it after `npm ci` and `npm run build`. It installs the Debian packages that it lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
export PATH=$root/node_modules/.bin:$PATH

scripts/apt-install.sh curl \
  protobuf-compiler protobuf-compiler-grpc protoc-gen-go protoc-gen-go-grpc protobuf-compiler-grpc-java-plugin \
  libprotobuf-dev python3-grpcio python3-protobuf python3-pip python3-setuptools python3-wheel \
  golang-go golang-google-grpc-dev golang-google-protobuf-dev golang-github-golang-protobuf-1-5-dev \
  default-jdk-headless maven libgrpc-java libprotobuf-java libnetty-java libperfmark-java \
  libgoogle-common-protos-java libguava-java libgoogle-gson-java liberror-prone-java libanimal-sniffer-java \
  libjsr305-java libgeronimo-annotation-1.3-spec-java libexec-maven-plugin-java libsurefire-java \
  libmaven-{compiler,resources,jar,install}-plugin-java

# Each run of Maven is too short to repay the optimising compiler, which would double its processor time.
export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

work=$(mktemp -d)
service=
finish() {
  local status=$?
  if [[ -n $service ]]; then
    kill "$service" 2>/dev/null && wait "$service" || true
    ((status == 0)) || tail -n 40 "$work/service.log" >&2
  fi
  rm -rf "$work"
}
trap finish EXIT
# As root, the service runs PostgreSQL under another account, which has to reach its folder.
chmod 755 "$work"

fail() {
  echo "$*" >&2
  exit 1
}

echo "-- gen/ is up to date"
buf generate --output "$work/fresh"
buf generate --output "$work/fresh-parts" --template buf.gen.ts.yaml
buf generate --output "$work/fresh-parts" --template buf.gen.java.yaml
for part in ts java; do
  diff -rq "$work/fresh/gen/$part" "$work/fresh-parts/gen/$part" || fail "buf.gen.$part.yaml disagrees with buf.gen.yaml."
done
diff -rq gen "$work/fresh/gen" -x java -x go.mod -x pyproject.toml -x build -x __pycache__ -x '*.egg-info' ||
  fail "gen/ is out of date. Run \`npx buf generate\`, and delete files whose proto is gone."

echo "-- Start the service"
read -r grpc_port http_port < <(/usr/bin/python3 -c '
import socket
print(*[each.getsockname()[1] for each in [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]])')
# A developer's own database, credentials and settings must play no part.
unset DATABASE_URL REDIS_URL "${!WARDWATCH_@}"
WARDWATCH_TOKEN=$(node --print 'crypto.randomUUID()')
export WARDWATCH_TOKEN
WARDWATCH_ADMIN_KEY=$WARDWATCH_TOKEN WARDWATCH_DATA_DIR=$work/data \
  WARDWATCH_GRPC_PORT=$grpc_port WARDWATCH_HTTP_PORT=$http_port \
  node dist/src/cli/main.js serve >"$work/service.log" 2>&1 &
service=$!
ready_by=$((SECONDS + 120))
until curl --silent --fail --noproxy '*' --max-time 5 --output /dev/null "http://127.0.0.1:$http_port/health/ready"; do
  kill -0 "$service" 2>/dev/null || fail "The service stopped before it was ready."
  ((SECONDS < ready_by)) || fail "The service was not ready in time."
  sleep 0.2
done

check() {
  echo "-- $1"
  tsx test/client/check-example.ts "$grpc_port" "${@:2}"
}

# Builds and runs the examples of one source folder, whose generated code is in place.
check_examples() {
  local name=$1 source=$2 built=$work/built/$1
  mkdir -p "$built"

  check "TypeScript ($name)" node --import tsx "$source/examples/typescript/main.ts"

  cp -r "$source/gen/python" "$built/python-source"
  /usr/bin/python3 -m pip install --quiet --root-user-action=ignore --no-index --no-deps --no-build-isolation \
    --target "$built/python" "$built/python-source"
  check "Python ($name)" env "PYTHONPATH=$built/python" /usr/bin/python3 "$source/examples/python/main.py"

  # Debian ships Go libraries for GOPATH mode only.
  mkdir -p "$built/go/src/wardwatch.invalid"
  cp -r "$source/gen/go" "$built/go/src/wardwatch.invalid/api"
  GO111MODULE=off GOPATH=$built/go:/usr/share/gocode GOCACHE=$work/go-cache CGO_ENABLED=0 \
    /usr/bin/go build -o "$built/go-example" "$source/examples/go/main.go"
  check "Go ($name)" "$built/go-example"

  cp -rs /usr/share/maven-repo "$built/maven"
  local maven=(/usr/bin/mvn --quiet --batch-mode --offline "-Dmaven.repo.local=$built/maven" -Dstyle.color=never
    -Dgrpc.version=debian -Dprotobuf.version=debian)
  "${maven[@]}" -f "$source/gen/java" install
  "${maven[@]}" -f "$source/examples/java" compile
  check "Java ($name)" "${maven[@]}" -f "$source/examples/java" exec:exec
}

check_examples today "$root"
for archive in test/upgrade/*/clients.tar.gz; do
  release=$(basename "$(dirname "$archive")")
  mkdir "$work/$release"
  tar -xzf "$archive" -C "$work/$release"
  ln -s "$root/node_modules" "$work/$release/node_modules"
  (cd "$work/$release" && buf generate && tsc --noCheck --declaration false)
  check_examples "$release" "$work/$release"
done
echo "Every client resumed and acknowledged."
