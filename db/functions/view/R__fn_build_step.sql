-- Queues the documents that were built for these keys, and a delete for each key that has none. Deletes go first, because a key
-- may have a document under an equal key with other text.
CREATE OR REPLACE FUNCTION rowpost._queue_documents(capture integer, keys text[], found_keys text[], documents rowpost._image[],
    op "char", backfill bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET array_nulls = on SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    c constant _capture := _capture_for_step(capture);
    gone constant text[] := ARRAY(SELECT unnest(keys) EXCEPT SELECT unnest(found_keys));
    remembered constant text := _remembered_sql(c.id);
BEGIN
    -- The view may be put back before a worker's next check of the catalog, and these documents would stay.
    IF _view_was_altered(c) THEN
        PERFORM _refresh_capture(c.id);
    END IF;
    IF gone <> '{}' THEN
        EXECUTE _enqueue_sql(c, 'd', 'SELECT _image_of($2, NULL) || _image_of($3, _key_texts(key_text, cardinality($3))), key_text FROM unnest($1) key_text',
            backfill, was_sql => remembered) USING gone, c.known_columns, c.key_names;
    END IF;
    IF documents IS NOT NULL THEN
        EXECUTE _enqueue_sql(c, op, 'SELECT unnest($1), unnest($2) AS key_text', backfill,
            was_sql => CASE op WHEN 'u' THEN remembered ELSE 'NULL::_image' END) USING documents, found_keys;
    END IF;
    PERFORM _remember(c.id, gone, found_keys, documents);
    IF EXISTS (SELECT FROM _view_failure WHERE capture_id = c.id) THEN
        DELETE FROM _view_failure WHERE capture_id = c.id AND key_text = ANY (keys);
    END IF;
    UPDATE _backfill SET rows_sent = rows_sent + cardinality(documents) WHERE id = backfill AND capture_id = c.id AND documents IS NOT NULL;
END $$;

-- Reads the view for these keys, and queues the result. After an error, each half of the keys is tried by itself. A timeout
-- fails a key only if it was claimed alone.
CREATE OR REPLACE FUNCTION rowpost._build_keys(capture integer, keys text[], op "char", backfill bigint, alone boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET work_mem = '64MB' SET jit = off AS $$
DECLARE
    parts constant record := _view_parts(capture, keys);
    statement constant text := format('SELECT %s, %s FROM %s', parts.key_text, parts.image, parts.whole_rows);
    half constant integer := cardinality(keys) / 2;
    found_keys text[];
    documents _image[];
    repeats bigint;
    cause text;
    context text;
BEGIN
    BEGIN
        SELECT array_agg(key_text), array_agg(document), count(*) - count(DISTINCT key_text COLLATE "C") INTO found_keys, documents, repeats
        FROM _query_view(statement) AS t (key_text text, document _image);
        cause := CASE WHEN repeats > 0 THEN 'it has more than one row for this key' END;
    EXCEPTION WHEN OTHERS OR query_canceled THEN
        GET STACKED DIAGNOSTICS context = PG_EXCEPTION_CONTEXT;
        IF NOT (_is_row_error(capture, SQLSTATE) OR SQLSTATE = '57014' AND alone) THEN
            RAISE;
        END IF;
        cause := _safe_message(SQLSTATE, SQLERRM, context);
    END;
    IF cause IS NULL THEN
        PERFORM _queue_documents(capture, keys, found_keys, documents, op, backfill);
    ELSIF half = 0 THEN
        PERFORM _fail_view_item(capture, keys[1], backfill, NULL, NULL, cause);
    ELSE
        PERFORM _build_keys(capture, keys[:half], op, backfill, false);
        PERFORM _build_keys(capture, keys[half + 1:], op, backfill, false);
    END IF;
END $$;

-- For workers: builds the documents of some stale keys. Returns how many keys it took.
CREATE OR REPLACE FUNCTION rowpost._build_step(capture integer, most integer, most_pending integer) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    claim constant record := _claim_stale(capture, most, most_pending);
    keys constant text[] := ARRAY(SELECT DISTINCT unnest(claim.claimed));
BEGIN
    IF keys <> '{}' THEN
        PERFORM _build_keys(capture, keys, claim.claimed_op, claim.backfill, cardinality(keys) = 1);
    END IF;
    RETURN coalesce(cardinality(claim.claimed), 0);
END $$;
