package dev.rowpost.api;

/** A mistake that only the user can mend. The message is one line with the cause and the fix, and holds no secret. */
public class ConfigurationException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Takes the line to show. */
    public ConfigurationException(String message) {
        super(message);
    }
}
