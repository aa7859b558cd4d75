package dev.rowpost.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One reading of the files that a configuration consists of. Each file is read once, so all its uses see the same bytes.
 * Readings are compared by content, which finds a change however it was made: in place, by a rename, or through a link.
 */
public final class InputFiles {
    static final int MAX_BYTES = 1 << 20;

    /** Why a file gave no bytes. */
    enum Fault {
        MISSING,
        FOLDER,
        FORBIDDEN,
        TOO_LARGE,
        UNREADABLE
    }

    /** A file's bytes, or its fault. It has no {@code toString}, since the bytes may be a secret. */
    static final class Content {
        final byte[] bytes;
        final @Nullable Fault fault;

        private Content(byte[] bytes, @Nullable Fault fault) {
            this.bytes = bytes;
            this.fault = fault;
        }

        private static Content none(Fault fault) {
            return new Content(new byte[0], fault);
        }

        private boolean sameAs(@Nullable Content other) {
            return other != null && fault == other.fault && Arrays.equals(bytes, other.bytes);
        }
    }

    private final Map<Path, Content> contents = new HashMap<>();

    /** The files that were asked for, which are those to read again. */
    private final Map<Path, Content> used = new HashMap<>();

    Content get(Path file) {
        Content content = contents.computeIfAbsent(file, InputFiles::read);
        used.put(file, content);
        return content;
    }

    /** A new reading of the files that were asked for. A pipe can be read only once, so its bytes are kept. */
    public InputFiles readAgain() {
        InputFiles again = new InputFiles();
        used.forEach((file, content) -> again.contents.put(file, isPipe(file) ? content : read(file)));
        return again;
    }

    /** Whether each file of this reading has the same content in an earlier one. */
    public boolean sameAs(InputFiles earlier) {
        return contents.entrySet().stream()
                .allMatch(file -> file.getValue().sameAs(earlier.contents.get(file.getKey())));
    }

    private static boolean isPipe(Path file) {
        try {
            return Files.readAttributes(file, BasicFileAttributes.class).isOther();
        } catch (IOException e) {
            return false;
        }
    }

    private static Content read(Path file) {
        if (Files.isDirectory(file)) {
            return Content.none(Fault.FOLDER);
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            return bytes.length > MAX_BYTES ? Content.none(Fault.TOO_LARGE) : new Content(bytes, null);
        } catch (NoSuchFileException e) {
            return Content.none(Fault.MISSING);
        } catch (AccessDeniedException e) {
            return Content.none(Fault.FORBIDDEN);
        } catch (IOException e) {
            return Content.none(Fault.UNREADABLE);
        }
    }
}
