package dev.rowpost.sink.http;

import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * HttpClient logs whole requests at level DEBUG, with their secrets and rows, and an application sets the levels. So the
 * build makes the library's copy of HttpClient call this class in place of SLF4J's {@code LoggerFactory}.
 */
public final class SilentLoggers {
    private SilentLoggers() {}

    public static Logger getLogger(String name) {
        return NOPLogger.NOP_LOGGER;
    }

    public static Logger getLogger(Class<?> type) {
        return NOPLogger.NOP_LOGGER;
    }
}
