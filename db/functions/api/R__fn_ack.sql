CREATE OR REPLACE FUNCTION rowpost.ack(queue text, receipts text[]) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{consumer}');
    good constant text := _good_receipts_sql(q, receipts);
    marked bigint;
    noted bigint := 0;
BEGIN
    marked := _mark_received(q.id, good, receipts);
    PERFORM _limit_idle_time('5 minutes') WHERE marked > 0 AND current_setting('idle_in_transaction_session_timeout') = '0';
    IF marked < cardinality(receipts) THEN
        EXECUTE format($sql$UPDATE _parked_%s SET reason = 'acknowledged', lease_ends_at = $2 WHERE %s$sql$, q.id, good) USING receipts, now();
        GET DIAGNOSTICS noted = ROW_COUNT;
    END IF;
    RETURN marked + noted;
END $$;

CREATE OR REPLACE FUNCTION rowpost.nack(queue text, receipts text[], error text, retry_in interval DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{consumer}');
BEGIN
    IF error IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'nack needs an error', HINT = 'Operators see it as the event''s last_error.';
    ELSIF retry_in NOT BETWEEN '0' AND '30 days' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'retry_in must be from 0 to 30 days';
    END IF;
    RETURN _retry_received(q.id, _good_receipts_sql(q, receipts), receipts, 'error',
        regexp_replace(left(error, 1000), '[[:cntrl:]]+', ' ', 'g'), 'a nack from a consumer', NULL, retry_in);
END $$;

CREATE OR REPLACE FUNCTION rowpost.extend_lease(queue text, receipts text[], lease interval) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{consumer}');
    extended bigint;
BEGIN
    PERFORM _check_lease(lease);
    EXECUTE format('UPDATE _parked_%s SET lease_ends_at = $2 WHERE %s', q.id, _good_receipts_sql(q, receipts))
        USING receipts, clock_timestamp() + lease;
    GET DIAGNOSTICS extended = ROW_COUNT;
    PERFORM _limit_idle_time(lease) WHERE extended > 0;
    RETURN extended;
END $$;

COMMENT ON FUNCTION rowpost.ack IS 'Marks received events as processed. Returns how many receipts were still good.';
COMMENT ON FUNCTION rowpost.nack IS 'Has received events retried, or failed after twelve attempts. Returns how many receipts were still good.';
COMMENT ON FUNCTION rowpost.extend_lease IS 'Lets leases end this long from now. Returns how many receipts were still good.';
