# Wardwatch with its PostgreSQL and Redis. docs/install.md shows how to make the three secrets.
services:
  wardwatch:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 60s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      DATABASE_URL: postgresql://wardwatch:${POSTGRES_PASSWORD:?set it in .env, see docs/install.md}@postgres/wardwatch
      REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env, see docs/install.md}@redis
      WARDWATCH_ADMIN_KEY: ${WARDWATCH_ADMIN_KEY:?set it in .env, see docs/install.md}
      # True only while the ports below stay on 127.0.0.1, so that other machines come through your TLS proxy.
      WARDWATCH_BEHIND_TLS_PROXY: "true"
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    networks: [default, stores]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  postgres:
    image: postgres:17
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256mb
    # Terse errors without statements keep patient data out of the log.
    command: >-
      postgres -c shared_buffers=1GB -c max_wal_size=4GB -c checkpoint_timeout=15min -c jit=off
      -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: wardwatch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, see docs/install.md}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [stores]
    healthcheck:
      # Over TCP, because the server that the image runs while initialising answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=wardwatch]
      interval: 2s
      retries: 60

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # The password goes in on standard input, to keep it out of the host's process list.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<CONFIG
        requirepass $$REDISCLI_AUTH
        save ""
        maxmemory 1gb
        maxmemory-policy allkeys-lru
        CONFIG
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env, see docs/install.md}
    networks: [stores]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 60

networks:
  stores:
    internal: true

volumes:
  postgres:
