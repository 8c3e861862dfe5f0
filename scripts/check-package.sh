#!/usr/bin/env bash
# Installs the package outside the checkout, globally and into a project, and uses each copy as a user would.
# By default it installs the `npm pack` tarball; with --git, the last commit through a git URL.
set -euo pipefail

WAIT_LIMIT_S=120
repo=$(cd "$(dirname "$0")/.." && pwd)
old_release=$repo/test/upgrade/format-1
work=$(mktemp -d)
running=

fail() {
  echo "check-package: $1" >&2
  [ ! -f "$work/output" ] || tail -n 30 "$work/output" >&2
  exit 1
}

start() {
  "$@" >"$work/output" 2>&1 &
  running=$!
}

stop() {
  local pid=$running
  running=
  [ -z "$pid" ] || { kill -TERM "$pid" 2>/dev/null && wait "$pid"; }
}

trap 'stop || true; rm -rf "$work"' EXIT

wait_until() {
  local deadline=$((SECONDS + WAIT_LIMIT_S))
  until "${@:2}"; do
    kill -0 "$running" 2>/dev/null || fail "the command ended before $1"
    ((SECONDS < deadline)) || fail "$WAIT_LIMIT_S s passed before $1"
    sleep 0.2
  done
}

two_free_ports() {
  node -e '
    const servers = [0, 1].map(() => require("node:net").createServer().listen(0, "127.0.0.1"));
    servers[1].on("listening", () => {
      console.log(servers.map((server) => server.address().port).join(" "));
      for (const server of servers) server.close();
    });'
}

serves() {
  node -e 'fetch(process.argv[1]).then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))' \
    "http://127.0.0.1:$WARDWATCH_HTTP_PORT$1"
}

check_command() {
  local wardwatch=$1 key
  key=$(node -p 'require(process.argv[1]).secrets.admin' "$old_release/manifest.json")
  read -r WARDWATCH_GRPC_PORT WARDWATCH_HTTP_PORT < <(two_free_ports)
  WARDWATCH_DATA_DIR=$(mktemp -d "$work/data.XXXXXX")
  export WARDWATCH_GRPC_PORT WARDWATCH_HTTP_PORT WARDWATCH_DATA_DIR

  "$wardwatch" restore "$old_release/wardwatch.dump" >"$work/output" 2>&1 || fail "the 0.1.0 dump was not restored"
  start env WARDWATCH_ADMIN_KEY="$key" "$wardwatch" serve
  wait_until "serve was ready" serves /health/ready
  for path in / /board.js /board.css; do
    serves "$path" || fail "the board's $path is not served"
  done
  "$wardwatch" observations child --token "$key" | grep HEART_RATE >/dev/null || fail "a reading from 0.1.0 is missing"
  stop || fail "serve did not stop cleanly"

  start "$wardwatch" demo
  wait_until "demo printed an alert" grep -Eq '  (open|raised)  ' "$work/output"
  stop || fail "demo did not stop cleanly"

  "$wardwatch" replay "$work/vitals.csv" --format csv >"$work/output" || fail "replay failed"
  # The chart gives 3 for the breathing, 2 for the saturation, 1 for the pressure, 2 for the pulse and 1 for the fever.
  node -e '
    const [header, ...rows] = require("node:fs").readFileSync(0, "utf8").trim().split(/\r?\n/).map((row) => row.split(","));
    require("node:assert").equal(rows.at(-1)[header.indexOf("news2")], "9");' <"$work/output" ||
    fail "replay did not give a NEWS2 of 9"
}

check_exports() {
  node --input-type=module -e '
    for (const name of ["client", "scores", "gen/wardwatch/v1/scoring_service_pb.js"]) {
      if (Object.keys(await import(`wardwatch/${name}`)).length === 0) throw new Error(`${name} exports nothing`);
    }' || fail "an export does not load"
}

case "${1:-}" in
  --git) package="git+file://$repo" ;;
  "") package="$work/$(cd "$repo" && npm pack --silent --pack-destination "$work")" ;;
  *) fail "usage: check-package.sh [--git]" ;;
esac

unset DATABASE_URL REDIS_URL
cat >"$work/vitals.csv" <<'CSV'
encounter,time,respiratory_rate,spo2,on_oxygen,systolic_bp,heart_rate,consciousness,temperature
bed-1,2024-03-01T08:00:00Z,26,93,no,105,115,A,38.5
CSV
mkdir "$work/project"
cd "$work"

echo "Installing $package globally"
npm install --global --prefix "$work/global" --no-audit --no-fund --prefer-offline "$package"
check_command "$work/global/bin/wardwatch"

echo "Installing $package into a project"
cd project
echo '{ "private": true }' >package.json
npm install --no-audit --no-fund --prefer-offline "$package"
check_command "$PWD/node_modules/.bin/wardwatch"
check_exports
echo "The package works both ways."
