# From the top of the repository:
#   mvn -Dquick -DskipTests package && docker build -f docker/Dockerfile -t rowpost .
FROM eclipse-temurin:17-jre

# For the health check.
RUN apt-get update \
 && apt-get install -y --no-install-recommends curl \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /etc/rowpost --shell /usr/sbin/nologin rowpost

COPY target/rowpost.jar /opt/rowpost/rowpost.jar

# Mount the configuration at /etc/rowpost/rowpost.yaml.
WORKDIR /etc/rowpost
USER 10001:10001
ENV LC_ALL=C.UTF-8

# The check needs `http: {listen: "0.0.0.0:9187"}` in the configuration.
EXPOSE 9187
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
  CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:9187/health/live"]

# The JVM is started without a shell, so SIGTERM reaches the worker.
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=70", "-XX:+ExitOnOutOfMemoryError", "-jar", "/opt/rowpost/rowpost.jar"]
CMD ["run"]
