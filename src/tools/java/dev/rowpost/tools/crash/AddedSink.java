package dev.rowpost.tools.crash;

/** A sink that a run has only on request, because its server takes long to start or has to be installed. */
enum AddedSink {
    KAFKA,
    OPENSEARCH,
    CLICKHOUSE;

    static AddedSink named(String name) {
        return switch (name) {
            case "kafka" -> KAFKA;
            case "opensearch" -> OPENSEARCH;
            case "clickhouse" -> CLICKHOUSE;
            default ->
                throw new IllegalArgumentException(
                        "--sinks takes kafka, opensearch and clickhouse, not '" + name + "'");
        };
    }
}
