-- Converts a row's 32-bit xmin or xmax to 64 bits. It is never more than 2^31 transactions away from the current one.
-- It is a plain expression, so that callers inline it.
CREATE OR REPLACE FUNCTION rowpost._full_xid(short xid) RETURNS xid8
LANGUAGE sql STABLE
RETURN greatest(0, txid_snapshot_xmax(txid_current_snapshot()) - 2147483648
    + ((short::text::bigint - txid_snapshot_xmax(txid_current_snapshot()) + 2147483648) & 4294967295))::text::xid8;
