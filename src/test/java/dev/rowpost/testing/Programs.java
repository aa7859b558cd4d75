package dev.rowpost.testing;

import dev.rowpost.tools.peers.Installed;

/** Finds the outside programs that some tests need. */
public final class Programs {
    private Programs() {}

    /** Looks on the PATH, and where Debian puts servers. Skips the calling test if the program isn't installed. */
    public static String require(String name) {
        return Installed.require(name);
    }

    public static boolean runAsRoot() {
        return System.getProperty("user.name").equals("root");
    }
}
