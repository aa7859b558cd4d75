-- The query for the digest of some lines of text, which another query returns: their number, their length, and the sum of their
-- hashes. The encoding seeds the hash, since in two encodings the same bytes are other characters.
--
-- A copy's database has no schema rowpost, so dev.rowpost.postgres.Digest takes the query from this file.
CREATE OR REPLACE FUNCTION rowpost._verify_digest_sql(lines text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT format($digest$
        SELECT count(*), coalesce(sum(octet_length(line)), 0),
            coalesce(sum(hashtextextended(line, (SELECT pg_char_to_encoding(getdatabaseencoding())))), 0)
        FROM (%s) lines (line)
        $digest$, lines)
$$;
