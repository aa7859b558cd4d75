package dev.rowpost.cli;

/** The exit codes, which scripts rely on. */
final class Exit {
    static final int OK = 0;

    /** The command ran, and found differences or problems. */
    static final int FOUND = 1;

    /** Bad usage or configuration: running it again won't help. */
    static final int MISTAKE = 2;

    static final int UNFINISHED = 3;

    private Exit() {}
}
