package dev.rowpost.config;

import dev.rowpost.api.ConfigurationException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Reader;
import java.io.StringWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * The value of <code>${file:PATH}</code>.
 *
 * @param place where the reference stands
 * @param written the path as the configuration has it, since a variable in it may be a secret
 */
record SecretFile(String place, String written) {
    private static final String NO_TEXT = "is not text in UTF-8; save it as UTF-8";

    /** The file's text, without a byte order mark at its start and white space at its end. */
    String read(InputFiles files, String path) {
        if (path.startsWith("~/")) {
            throw error("starts with ~, which only a shell expands; write ${HOME} instead");
        }
        InputFiles.Content content;
        try {
            content = files.get(Path.of(path));
        } catch (InvalidPathException e) {
            throw error("is not a file's name here; correct it, or run with LC_ALL=C.UTF-8");
        }
        if (content.fault != null) {
            throw error(
                    switch (content.fault) {
                        case MISSING -> "does not exist; create it, or correct the path";
                        case FOLDER -> "is a folder; name the file in it that has the value";
                        case FORBIDDEN -> "this user may not read; check its permissions";
                        case TOO_LARGE -> "is over the limit of 1 MB; check that it is the right file";
                        case UNREADABLE -> "can't be read; check the path";
                    });
        }
        String text = decode(content.bytes).stripTrailing();
        if (text.isEmpty()) {
            throw error("is empty; write the value into it");
        }
        if (text.indexOf('\0') >= 0) {
            throw error(NO_TEXT);
        }
        return text;
    }

    private String decode(byte[] bytes) {
        StringWriter text = new StringWriter();
        try (Reader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
            reader.transferTo(text);
        } catch (IOException e) {
            throw error(NO_TEXT);
        }
        return text.toString();
    }

    private ConfigurationException error(String problem) {
        return new ConfigurationException(place + " needs the file " + written + ", which " + problem);
    }
}
