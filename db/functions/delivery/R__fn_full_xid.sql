-- Converts a row's 32-bit xmin or xmax to 64 bits. It is never more than 2^31 transactions away from the current one.
CREATE OR REPLACE FUNCTION rowpost._full_xid(short xid) RETURNS xid8
LANGUAGE sql STABLE
RETURN (
    SELECT greatest(0, near + ((short::text::bigint - near + 2147483648) & 4294967295) - 2147483648)::text::xid8
    FROM txid_snapshot_xmax(txid_current_snapshot()) near);
