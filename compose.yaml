# Sourcemark with PostgreSQL as its ledger. docs/guides/run-in-a-container.md says how to use it.
name: sourcemark

services:
  sourcemark:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 1m # it stops the runs first, and marks them to carry on
    depends_on:
      postgres:
        condition: service_healthy
    environment:
      SOURCEMARK_DATABASE_URL: postgresql://sourcemark@postgres/sourcemark
      # Apart from the URL, so that any character will do.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      PREFECT_SERVER_API_AUTH_STRING: admin:${UI_PASSWORD:?set UI_PASSWORD in .env}
      ANTHROPIC_API_KEY:
    ports:
      - 127.0.0.1:4200:4200
    volumes:
      - workspace:/var/lib/sourcemark
      - type: bind
        source: ${DOCUMENTS:?set DOCUMENTS in .env to the folder of your documents}
        target: /documents
        read_only: true
    networks: [default, ledger]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

  postgres:
    image: postgres:17-bookworm
    user: postgres
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: sourcemark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    healthcheck:
      # Over TCP, which the temporary server of a first start does not listen on.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sourcemark]
      interval: 5s
      retries: 12
    volumes:
      - ledger:/var/lib/postgresql/data
    networks: [ledger]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]

networks:
  ledger:
    internal: true

volumes:
  workspace:
  ledger:
