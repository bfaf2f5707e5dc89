# Copy env.example to .env and fill it in, then: docker compose up --detach --build
name: earmark

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-earmark: &earmark
  <<: *service
  # One image for all. `up --build` passes `admin` by, which with its own would stay at the old version.
  image: earmark:local
  pull_policy: never
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    EARMARK_PUBLIC_URL: ${EARMARK_PUBLIC_URL:?}
    EARMARK_ADMIN_TOKEN: ${EARMARK_ADMIN_TOKEN:?}
    EARMARK_SECRET_KEY: ${EARMARK_SECRET_KEY:?}
    EARMARK_DATABASE_URL: postgresql://earmark:${POSTGRES_PASSWORD:?}@postgres/earmark
    EARMARK_REDIS_URL: redis://:${REDIS_PASSWORD:?}@redis:6379/0
    EARMARK_MEDIA_URL: s3://earmark
    # Both are safe only because no port but the proxy's is published.
    EARMARK_TRUSTED_PROXY: "*"
    EARMARK_METRICS_ADDRESS: 0.0.0.0:9100
    EARMARK_LOG_LEVEL: ${EARMARK_LOG_LEVEL:-info}
    EARMARK_RATE_LIMITS: ${EARMARK_RATE_LIMITS:-}
    EARMARK_WEBHOOK_NETWORKS: ${EARMARK_WEBHOOK_NETWORKS:-}
    EARMARK_PROLIFIC_URL: ${EARMARK_PROLIFIC_URL:-}
    EARMARK_OCR_LANGUAGES: ${EARMARK_OCR_LANGUAGES:-}
    EARMARK_RECOGNISER_MODEL: ${EARMARK_RECOGNISER_MODEL:-}
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: earmark
    AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}
    s3: {condition: service_healthy}

x-api: &api
  <<: *earmark
  command: [serve, --host, 0.0.0.0]
  healthcheck:
    test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/readyz')"]
    interval: 10s
    start_period: 60s

services:
  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    environment:
      EARMARK_PUBLIC_URL: ${EARMARK_PUBLIC_URL:?}
      EARMARK_SERVERS: api-1:8000 api-2:8000
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

  # Two names and not two replicas, so that the proxy can check each, and they can be restarted in turn.
  api-1:
    <<: *api
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${EXTRAS:-s3}
  api-2: *api

  # Plans have runners of their own, so that no import shares a process with them.
  plans:
    <<: *earmark
    command: [jobs, --queue, plans, --queue, models]
    deploy:
      replicas: 2

  slow:
    <<: *earmark
    command: [jobs, --queue, slow, --queue, outside]
    # When cores are short, the others go first.
    cpu_shares: 128
    volumes:
      - models:/models

  sweep:
    <<: *earmark
    command: [sweep]

  # For commands, such as: docker compose run --rm admin backup /backups/monday
  admin:
    <<: *earmark
    profiles: [admin]
    restart: "no"
    command: [--help]
    volumes:
      - backups:/backups
      - models:/models

  postgres:
    <<: *service
    image: postgres:17
    # Keepalives free a project's lock when the machine that holds it vanishes.
    command: [postgres, -c, max_connections=200, -c, tcp_keepalives_idle=10, -c, tcp_keepalives_interval=2]
    shm_size: 256mb
    environment:
      POSTGRES_USER: earmark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, earmark]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

  redis:
    <<: *service
    image: redis:7
    # Eviction can drop a queue's bindings, and messages then vanish. Nothing here needs to outlive a restart.
    command:
      [redis-server, --requirepass, "${REDIS_PASSWORD:?}", --maxmemory, 512mb, --maxmemory-policy, noeviction, --save, ""]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for a key, so the others stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      # Some versions of the image turn this on, and a new bucket then takes gigabytes at once.
      - -master.volumePreallocate=false
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: earmark
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 60s
    volumes:
      - audio:/data

volumes:
  audio:
  backups:
  certificates:
  database:
  models:
