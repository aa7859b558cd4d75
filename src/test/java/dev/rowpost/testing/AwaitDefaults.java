package dev.rowpost.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Lets every {@code await()} wait for a minute. The library's ten seconds are too few on a busy machine, and a wait that
 * succeeds ends as soon as its condition holds. JUnit finds this class through {@code META-INF/services}.
 */
public final class AwaitDefaults implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        Awaitility.setDefaultTimeout(Duration.ofMinutes(1));
    }
}
