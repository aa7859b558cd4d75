package dev.rowpost.sink.postgres;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** 128 bits that stand for a row's values, or for a set of rows in any order. */
record RowDigest(long high, long low) {
    static final RowDigest NO_ROWS = new RowDigest(0, 0);

    private static final ThreadLocal<MessageDigest> HASH = ThreadLocal.withInitial(RowDigest::sha256);

    /** It leaves NULLs out, so that a row has the same digest before and after a column was added. */
    static RowDigest of(Change change) {
        MessageDigest hash = HASH.get();
        ColumnMapping mapping = change.mapping();
        ByteBuffer numbers = ByteBuffer.allocate(Long.BYTES);
        hash.update(numbers.putLong(0, mapping.binding().target().oid()).array());
        for (int i = mapping.key().size(); i < mapping.columns().size(); i++) {
            ByteBuffer value = change.utf8(i);
            if (value != null) {
                hash.update(numbers.putInt(0, mapping.columns().get(i).number())
                        .putInt(Integer.BYTES, value.remaining())
                        .array());
                hash.update(value.duplicate());
            }
        }
        return read(hash.digest());
    }

    RowDigest plus(byte[] line) {
        RowDigest row = read(HASH.get().digest(line));
        return new RowDigest(high + row.high, low + row.low);
    }

    private static RowDigest read(byte[] hash) {
        ByteBuffer bytes = ByteBuffer.wrap(hash);
        return new RowDigest(bytes.getLong(), bytes.getLong());
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
