package dev.rowpost.sink.broker;

import java.io.IOException;

/** The broker answered in its own protocol, so the network and TLS work, and it refused the login. */
public final class LoginRefusedException extends IOException {
    private static final long serialVersionUID = 1L;

    /** The reason has no secret. */
    public LoginRefusedException(String reason) {
        super(reason);
    }
}
