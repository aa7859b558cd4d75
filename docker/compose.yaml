# A shop's products, kept in OpenSearch by two workers. For trying Rowpost: nothing here is secured or persistent.
#   mvn -Dquick -DskipTests package && docker compose -f docker/compose.yaml up --build
name: rowpost

x-rowpost: &rowpost
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    ROWPOST_URL: postgresql://shop:shop@postgres:5432/shop
    SEARCH_URL: http://opensearch:9200
  volumes:
    - ./example:/etc/rowpost:ro

x-worker: &worker
  <<: *rowpost
  restart: unless-stopped
  stop_grace_period: 45s
  depends_on:
    migrate:
      condition: service_completed_successfully
    opensearch:
      condition: service_healthy

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: shop
    ports:
      - 127.0.0.1:15432:5432
    healthcheck:
      # Over TCP, because the image's first, temporary server listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=shop]
      interval: 2s
      retries: 30

  opensearch:
    image: opensearchproject/opensearch:2
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    ports:
      - 127.0.0.1:19200:9200
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      retries: 36

  migrate:
    <<: *rowpost
    command: [migrate, --locations, migrations]
    healthcheck:
      disable: true
    depends_on:
      postgres:
        condition: service_healthy

  worker-1:
    <<: *worker
    ports:
      - 127.0.0.1:9187:9187

  worker-2:
    <<: *worker
    ports:
      - 127.0.0.1:9188:9187
