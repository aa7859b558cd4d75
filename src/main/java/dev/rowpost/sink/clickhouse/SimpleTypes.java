package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.HexFormat;
import java.util.Optional;

/** The column types that need only a few lines each. */
final class SimpleTypes {
    private SimpleTypes() {}

    /** {@code Nullable(T)}. */
    record OrNull(String name, ColumnType inner) implements ColumnType {
        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            out.writeByte(0);
            inner.write(out, text, from, to);
        }

        @Override
        public void writeNull(BinaryOutput out) {
            out.writeByte(1);
        }

        @Override
        public void writeBlank(BinaryOutput out) {
            writeNull(out);
        }

        @Override
        public void skip(BinaryInput in) {
            if (in.readByte() == 0) {
                inner.skip(in);
            }
        }
    }

    /** A {@code String} that has PostgreSQL's text, or the bytes of a {@code bytea}. */
    record Text(String name, boolean isBytea) implements ColumnType {
        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            if (!isBytea) {
                out.writeString(text, from, to);
                return;
            }
            if (to - from < 2 || (to - from) % 2 != 0 || text[from] != '\\' || text[from + 1] != 'x') {
                throw new UnfitValueException("it isn't a bytea");
            }
            out.writeLength((to - from) / 2 - 1);
            for (int at = from + 2; at < to; at += 2) {
                out.writeByte(hexByte(text, at));
            }
        }

        @Override
        public void writeBlank(BinaryOutput out) {
            out.writeLength(0);
        }

        @Override
        public void skip(BinaryInput in) {
            in.skip(in.readLength());
        }

        @Override
        public Optional<String> keyText(String column) {
            return Optional.of(isBytea ? "concat('\\\\x', lower(hex(" + column + ")))" : column);
        }
    }

    /** {@code Bool}, or the {@code UInt8} that it stands for. */
    record Bool(String name, int width) implements ColumnType.Fixed {
        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            out.writeByte(
                    switch (new String(text, from, to - from, US_ASCII)) {
                        case "t", "true", "1" -> 1;
                        case "f", "false", "0" -> 0;
                        default -> throw new UnfitValueException("it isn't true or false");
                    });
        }
    }

    /** Whether an array column is NULL. */
    record NullFlag(String name, int width) implements ColumnType.Fixed {
        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            out.writeByte(0);
        }

        @Override
        public void writeNull(BinaryOutput out) {
            out.writeByte(1);
        }
    }

    /** {@code Float32} or {@code Float64}. PostgreSQL prints as many digits as it takes to read the same number back. */
    record Floating(String name, int width) implements ColumnType.Fixed {
        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            String number = new String(text, from, to - from, US_ASCII);
            try {
                out.writeNumber(
                        width == Float.BYTES
                                ? Float.floatToIntBits(Float.parseFloat(number))
                                : Double.doubleToLongBits(Double.parseDouble(number)),
                        width);
            } catch (NumberFormatException e) {
                throw new UnfitValueException("it isn't a number");
            }
        }

        /** The two databases disagree on whether NaN equals itself, and 0 equals -0. */
        @Override
        public Optional<String> keyText(String column) {
            return Optional.empty();
        }
    }

    /** {@code UUID}, which is stored as two numbers. */
    record Uuid(String name, int width) implements ColumnType.Fixed {
        private static final int LENGTH = 36;

        /** Where each stored byte's two digits are in the text. */
        private static final int[] PLACES = {16, 14, 11, 9, 6, 4, 2, 0, 34, 32, 30, 28, 26, 24, 21, 19};

        @Override
        public void write(BinaryOutput out, byte[] text, int from, int to) {
            if (to - from != LENGTH) {
                throw new UnfitValueException("it isn't a UUID");
            }
            for (int place : PLACES) {
                out.writeByte(hexByte(text, from + place));
            }
        }
    }

    private static int hexByte(byte[] text, int at) {
        if (!HexFormat.isHexDigit(text[at]) || !HexFormat.isHexDigit(text[at + 1])) {
            throw new UnfitValueException("it has other characters than hex digits");
        }
        return HexFormat.fromHexDigit(text[at]) << 4 | HexFormat.fromHexDigit(text[at + 1]);
    }
}
