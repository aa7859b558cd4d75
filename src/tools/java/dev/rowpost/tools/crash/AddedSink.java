package dev.rowpost.tools.crash;

/** A sink that a run has only on request, because its server is a JVM that takes long to start. */
enum AddedSink {
    KAFKA,
    OPENSEARCH;

    static AddedSink named(String name) {
        return switch (name) {
            case "kafka" -> KAFKA;
            case "opensearch" -> OPENSEARCH;
            default -> throw new IllegalArgumentException("--sinks takes kafka and opensearch, not '" + name + "'");
        };
    }
}
