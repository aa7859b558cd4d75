package dev.rowpost.sink.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;

/** What follows a file's last line break. */
final class LastLine {
    private static final String OPENING = "{\"id\":\"";

    private LastLine() {}

    /** Where it starts, which is the file's size if there is nothing. */
    static long start(FileChannel file, long size) throws IOException {
        int step = 1;
        for (long end = size; end > 0; step = 64 << 10) {
            ByteBuffer block = ByteBuffer.allocate((int) Math.min(step, end));
            end -= block.capacity();
            read(file, block, end);
            for (int i = block.position() - 1; i >= 0; i--) {
                if (block.get(i) == '\n') {
                    return end + i + 1;
                }
            }
        }
        return 0;
    }

    /**
     * Whether it is part of an event or of a transform's body, or the zeros that a power cut leaves. Anything else is kept: someone's own text,
     * or a whole event from which an editor took the line break.
     */
    static boolean isTornEvent(FileChannel file, long start) throws IOException {
        ByteBuffer head = ByteBuffer.allocate(OPENING.length());
        read(file, head, start);
        String opening = new String(head.array(), 0, head.position(), StandardCharsets.ISO_8859_1);
        boolean envelope = OPENING.startsWith(opening.replace("\0", ""));
        if (envelope && !opening.equals(OPENING)) {
            return true;
        }
        if (!opening.startsWith("{") && !opening.startsWith("[")) {
            return false;
        }
        JsonFactory json = JsonFactory.builder()
                .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Integer.MAX_VALUE)
                        .maxNumberLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .build())
                .build();
        try (JsonParser parser =
                json.createParser(ObjectReadContext.empty(), Channels.newInputStream(file.position(start)))) {
            parser.nextToken();
            parser.skipChildren();
            return envelope && parser.nextToken() != null;
        } catch (StreamReadException e) {
            // Other text counts only if it is JSON up to where it breaks off. A cut word or number is reported at its
            // start.
            return envelope
                    || (e.getLocation() != null
                            && e.getLocation().getByteOffset() >= file.size() - start - "false".length());
        }
    }

    private static void read(FileChannel file, ByteBuffer block, long position) throws IOException {
        int count = 0;
        while (block.hasRemaining() && count >= 0) {
            count = file.read(block, position + block.position());
        }
    }
}
