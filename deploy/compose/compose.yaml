# Run ./setup.sh first. See docs/deploying.md.
name: cotakt

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-cotakt: &cotakt
  <<: *confined
  image: cotakt:0.1.0
  build: {context: ../.., dockerfile: deploy/Dockerfile}
  user: ${COTAKT_USER:?run setup.sh}
  init: true
  tmpfs: [/tmp]
  environment:
    COTAKT_REDIS: redis://:${REDIS_PASSWORD:?run setup.sh}@redis:6379
    COTAKT_CORES: "2"
  depends_on:
    redis: {condition: service_healthy}

services:
  cotakt:
    <<: *cotakt
    cpus: 2
    mem_limit: 6g
    stop_grace_period: 35s
    ports: ["50051:50051", "8051:8051"]
    volumes: ["./secrets:/etc/cotakt:ro"]
    networks: [default, store]

  # For tokens and backups: docker compose run --rm tools backup monday.backup
  tools:
    <<: *cotakt
    profiles: [tools]
    restart: "no"
    healthcheck: {disable: true}
    volumes: ["./secrets:/etc/cotakt", "./backups:/data"]
    networks: [store]

  redis:
    <<: *confined
    image: redis:7.4-bookworm
    user: redis
    command:
      [redis-server, --appendonly, "yes", --appendfsync, always, --no-appendfsync-on-rewrite, "no",
       --maxmemory-policy, noeviction, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 60s
    volumes: ["redis:/data"]
    networks: [store]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus

networks:
  store: {internal: true}

volumes:
  redis:
  prometheus:
