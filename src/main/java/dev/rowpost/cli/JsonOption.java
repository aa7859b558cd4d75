package dev.rowpost.cli;

import picocli.CommandLine.Option;

/** The mixin of every command that reports. */
final class JsonOption {
    @Option(names = "--json", description = "Print the result as one line of JSON.")
    private boolean wanted;

    boolean wanted() {
        return wanted;
    }
}
