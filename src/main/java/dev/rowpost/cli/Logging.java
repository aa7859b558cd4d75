package dev.rowpost.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Map;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;

/** Sets up the process's log. It must run before any class asks for a logger, which fixes the settings. */
final class Logging {
    private Logging() {}

    static boolean isDebug(Map<String, String> environment) {
        return level(environment).equals("debug");
    }

    static void configure(Map<String, String> environment) {
        // Libraries repeat at length what Rowpost reports in a line, and may quote row data.
        setDefault("defaultLogLevel", level(environment));
        for (String library : new String[] {
            "org.flywaydb", "org.jooq", "com.zaxxer", "org.apache", "com.rabbitmq", "redis.clients", "io.github"
        }) {
            setDefault("log." + library, isDebug(environment) ? "warn" : "off");
        }
        setDefault("showDateTime", "true");
        setDefault("dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
        setDefault("showThreadName", Boolean.toString(isDebug(environment)));
        setDefault("showLogName", Boolean.toString(isDebug(environment)));
        System.setProperty("org.jooq.no-logo", "true");
        System.setProperty("org.jooq.no-tips", "true");
        // The JDBC driver and the HTTP server log through java.util.logging.
        LogManager.getLogManager().reset();
        System.setErr(new PlainLines());
    }

    private static String level(Map<String, String> environment) {
        return environment.getOrDefault("ROWPOST_LOG", "info").toLowerCase(Locale.ROOT);
    }

    private static void setDefault(String key, String value) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value);
    }

    /** The logger prints an entry as a string, and each line of a stack trace as an object. */
    private static final class PlainLines extends PrintStream {
        PlainLines() {
            super(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);
        }

        @Override
        public void println(@Nullable String line) {
            super.println(Terminal.printable(String.valueOf(line)));
        }

        @Override
        public void println(@Nullable Object line) {
            println(String.valueOf(line).replace("\t", "    "));
        }
    }
}
