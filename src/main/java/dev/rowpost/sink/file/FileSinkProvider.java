package dev.rowpost.sink.file;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Makes sinks of type {@code file}. */
public final class FileSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "file";
    }

    @Override
    public Sink create(Options options) {
        String path = options.requiredText("path");
        if (path.equals("-") || path.equals("/dev/stdout")) {
            return new FileSink(new StandardOutput());
        }
        if (path.startsWith("~/")) {
            throw options.invalid("path", "starts with ~, which only a shell expands; write ${HOME} instead");
        }
        try {
            return new FileSink(new SharedFile(Path.of(path).toAbsolutePath()));
        } catch (InvalidPathException e) {
            throw options.invalid("path", "is not a file's name here: " + e.getReason());
        }
    }
}
