package dev.rowpost.config;

import dev.rowpost.api.ConfigurationException;
import java.io.ByteArrayInputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Parses a file. The parser's messages quote the text around an error, so they are replaced with ours. */
final class YamlFile {
    private YamlFile() {}

    static Map<String, Object> read(Path file, InputFiles files) {
        byte[] bytes = bytes(file, files.get(file));
        try {
            Parse parser = new Parse(LoadSettings.builder().build());
            return new YamlTree(
                            file,
                            parser.parseInputStream(new ByteArrayInputStream(bytes))
                                    .iterator())
                    .read();
        } catch (MarkedYamlEngineException e) {
            throw syntaxError(file, e);
        } catch (ReaderException e) {
            throw new ConfigurationException(file
                    + " has the control character U+%04X; remove it, and save the file as UTF-8"
                            .formatted(e.getCodePoint()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw new ConfigurationException(
                    e.getCause() instanceof CharacterCodingException
                            ? file + " is not in UTF-8; save it as UTF-8"
                            : file + " is not YAML 1.2; check its %YAML line and its backslash escapes");
        }
    }

    static ConfigurationException error(Path file, Optional<Mark> place, String problem) {
        return new ConfigurationException(file
                + place.map(mark -> " line " + (mark.getLine() + 1) + ", column " + (mark.getColumn() + 1))
                        .orElse("")
                + ": " + problem);
    }

    private static byte[] bytes(Path file, InputFiles.Content content) {
        if (content.fault == null) {
            return content.bytes;
        }
        throw new ConfigurationException(file
                + switch (content.fault) {
                    case MISSING -> " does not exist; create it, or name another with --config";
                    case FOLDER -> " is a folder; give --config the YAML file";
                    case FORBIDDEN -> " may not be read by this user; check its permissions";
                    case TOO_LARGE -> " is over the limit of 1 MB; check that it is the right file";
                    case UNREADABLE -> " can't be read; check the path";
                });
    }

    private static ConfigurationException syntaxError(Path file, MarkedYamlEngineException e) {
        String said = e.getContext() + " " + e.getProblem();
        Optional<Mark> start = e.getContextMark().or(e::getProblemMark);
        if (said.contains("TAB")) {
            return error(file, e.getProblemMark(), "YAML allows no tab here; use spaces");
        }
        if (said.contains("character '`'")) {
            return error(
                    file,
                    e.getProblemMark(),
                    "a backtick starts this; remove a code fence, or put the value in quotes");
        }
        if (said.contains("escape")) {
            return error(file, start, "a backslash in double quotes starts an escape; use single quotes");
        }
        if (said.contains("quoted scalar")) {
            return error(file, start, "this quote is never closed; close it");
        }
        if (said.contains("simple key")) {
            return error(file, start, "this is not a key and a value; write a colon and a space after the key");
        }
        String problem;
        if (said.contains("flow")) {
            problem = "a comma or a closing bracket is expected; inside { }, put a value in quotes if it has ${NAME},"
                    + " braces or a comma";
        } else if (said.contains("mapping values are not allowed")) {
            problem = "a colon is not expected; check the indentation and the space after the previous key's colon, or"
                    + " put the value in quotes";
        } else {
            problem = "this is not valid YAML; check the indentation, and put a value in quotes if it starts with"
                    + " punctuation";
        }
        return error(file, e.getProblemMark(), problem);
    }
}
