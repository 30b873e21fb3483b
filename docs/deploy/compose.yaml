# Stale with its two stores, which only it can reach. In this folder:
#   (umask 077; for name in POSTGRES_PASSWORD FALKORDB_PASSWORD STALE_SECRET_KEY; do echo "$name=$(openssl rand -hex 32)"; done > .env)
#   docker compose up --detach --wait && docker compose logs stale
name: stale

services:
  stale:
    build:
      context: ../..
      dockerfile: docs/deploy/Dockerfile
    environment:
      STALE_BASE_URL: ${STALE_BASE_URL:-http://localhost:8080}
      STALE_DATABASE_URL: postgres://stale:${POSTGRES_PASSWORD:?set it in .env}@postgres/stale?sslmode=disable
      STALE_FALKORDB_URL: redis://:${FALKORDB_PASSWORD:?set it in .env}@falkordb:6379
      STALE_SECRET_KEY: ${STALE_SECRET_KEY:?set it in .env}
      STALE_TRUSTED_PROXY: ${STALE_TRUSTED_PROXY:-}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - stale:/var/lib/stale
    depends_on:
      postgres:
        condition: service_healthy
      falkordb:
        condition: service_healthy
    restart: unless-stopped
    # Longer than --shutdown-grace, with time for jobs to stop.
    stop_grace_period: 45s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true

  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: stale
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    # Failed statements and their details hold users' text, which does not belong in a log.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256mb
    healthcheck:
      # Over TCP, because the server that first fills the volume listens on a socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, stale]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  falkordb:
    image: falkordb/falkordb-server:v4.16.3
    environment:
      # The slow log and CMD_INFO would keep the text of queries past an erasure.
      REDIS_ARGS: --requirepass ${FALKORDB_PASSWORD:?set it in .env} --stop-writes-on-bgsave-error no --slowlog-max-len 0
      FALKORDB_ARGS: RESULTSET_SIZE 10000 TIMEOUT 1000 MAX_QUEUED_QUERIES 25 CMD_INFO no
      REDISCLI_AUTH: ${FALKORDB_PASSWORD:?set it in .env}
      # Or scraps of freed memory, erased text among them, reach the saved file.
      JE_MALLOC_CONF: zero:true
      MALLOC_CONF: zero:true
    volumes:
      - falkordb:/var/lib/falkordb/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

volumes:
  stale:
  postgres:
  falkordb:
