package dev.rowpost.shaded;

import org.slf4j.Logger;
import org.slf4j.helpers.NOPLogger;

/**
 * The build makes the library's copies of HttpClient, Flyway and jOOQ call this class in place of SLF4J's {@code
 * LoggerFactory}. HttpClient logs whole requests at level DEBUG, with their secrets and rows, and an application sets the
 * levels. Flyway logs a line for each of Rowpost's scripts, and jOOQ a logo. The application's own copies log as usual.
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
