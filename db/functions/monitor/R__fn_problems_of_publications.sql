-- What a publication needs if it has Rowpost's tables, as one FOR ALL TABLES does.
CREATE OR REPLACE FUNCTION rowpost._problems_of_publications() RETURNS TABLE (severity text, problem text, fix text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    p record;
BEGIN
    FOR p IN
        SELECT pubname, string_agg(format('ALTER TABLE rowpost.%I REPLICA IDENTITY FULL;', relname), ' ' ORDER BY relname) FILTER (
            -- The templates stay empty.
            WHERE (pubupdate OR pubdelete) AND relname NOT IN ('_pending', '_parked', '_history', '_lane', '_scheduled')
                AND relreplident <> 'f' AND pg_get_replica_identity_index(c.oid) IS NULL) AS identities
        FROM pg_publication, pg_get_publication_tables(pubname::text) published JOIN pg_class c ON c.oid = published.relid
        WHERE relnamespace = 'rowpost'::regnamespace GROUP BY pubname ORDER BY pubname
    LOOP
        IF p.identities IS NOT NULL THEN
            RETURN QUERY VALUES ('error', format('publication %I has tables of Rowpost''s with no replica identity, so updates and deletes '
                'fail there', p.pubname), p.identities);
        END IF;
        CONTINUE WHEN NOT EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database()); -- It has no subscriber.
        RETURN QUERY VALUES ('warning', format('publication %I has Rowpost''s tables, so a subscriber gets every event, and stops if it lacks '
                'one of those tables', p.pubname),
            'Publish only your own tables or schemas. Or keep schema rowpost the same on each subscriber, after create_queue and migrate too, '
                'and disable Rowpost''s triggers there.');
    END LOOP;
END $$;
