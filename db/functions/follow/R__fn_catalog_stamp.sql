-- For workers: a text that changes when DDL commits anywhere in the database, or a trigger leaves a note. It adds up the xmins of the
-- catalog's rows, without those of temporary tables and of Rowpost's own, which come and go all the time. Whatever it misses is
-- found by the slower look that a worker takes now and then.
CREATE OR REPLACE FUNCTION rowpost._catalog_stamp() RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    relations bigint;
    last_table oid;
BEGIN
    SELECT sum(hashoid(xmin::text::oid)), max(oid) INTO relations, last_table FROM pg_class
    WHERE oid >= 16384 AND relpersistence <> 't' AND relnamespace NOT IN ('rowpost'::regnamespace, 'pg_toast'::regnamespace);
    RETURN concat_ws(' ', relations,
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_attribute WHERE attnum > 0 AND attrelid BETWEEN 16384 AND last_table),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_trigger),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_constraint WHERE conrelid <= last_table),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_rewrite WHERE ev_class <= last_table),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_proc WHERE oid >= 16384 AND pronamespace <> 'rowpost'::regnamespace),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_enum),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_namespace),
        (SELECT sum(hashoid(xmin::text::oid)) FROM pg_auth_members),
        (SELECT sum(hashoid(xmin::text::oid)) FROM _grant),
        (SELECT sum(hashoid(xmin::text::oid)) FROM _captured_schema),
        (SELECT extract(epoch FROM max(noted_at)) FROM _suspicion),
        (SELECT count(*) FROM _new_partition));
END $$;
