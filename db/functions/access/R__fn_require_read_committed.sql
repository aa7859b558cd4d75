-- Refuses a transaction whose snapshot may be older than the locks that it takes.
CREATE OR REPLACE FUNCTION rowpost._require_read_committed(subject text, purpose text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
        RAISE invalid_transaction_state USING MESSAGE = format('%s needs READ COMMITTED, %s', subject, purpose);
    END IF;
END $$;
