package dev.rowpost.api;

/** Makes sinks of one type. Rowpost finds providers through {@link java.util.ServiceLoader}. */
public interface SinkProvider {
    /** The {@code type} in the configuration. */
    String type();

    /**
     * Reads every option that the sink knows, and returns the sink without connecting to anything. An option that
     * wasn't read is then reported as unknown.
     *
     * @throws ConfigurationException for a missing or bad option
     */
    Sink create(Options options);
}
