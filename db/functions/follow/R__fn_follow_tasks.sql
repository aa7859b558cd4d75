-- What following has to do. Each task has an action, and a capture or a relation or both:
--
--   add        capture and backfill a later table of a followed schema
--   recapture  capture the relation with the capture's options. It is the same table or view, or the one that has taken its place.
--   cover      give a new partition its TRUNCATE trigger
--   inspect    look at the partitions that were written to before a worker knew them
--   end        end the capture of a followed table that was dropped, or has become a partition of a captured one

-- The tasks of a capture that is up to date with the catalog.
CREATE OR REPLACE FUNCTION rowpost._tasks_of_capture(q rowpost._queue, c rowpost._capture) RETURNS TABLE (action text, relation regclass)
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    replacement constant regclass := (SELECT r.relation FROM _replacements(q, c.id) r WHERE _can_replace(c, r.relation));
BEGIN
    IF replacement IS NOT NULL THEN
        RETURN QUERY
        SELECT 'recapture', replacement WHERE (_is_view(c) OR _next_key(c, replacement) IS NOT NULL)
            AND NOT EXISTS (SELECT FROM _left_out_tables(q) WHERE source = replacement AND why IN ('excepted', 'uncaptured'));
        RETURN;
    ELSIF NOT c.active THEN
        RETURN;
    ELSIF NOT EXISTS (SELECT FROM pg_class WHERE oid = c.source) THEN
        RETURN QUERY SELECT 'end', NULL::regclass WHERE NOT _is_view(c) AND (_call_for(q, c.schema_name)).follow;
        RETURN;
    ELSIF c.followed AND EXISTS (SELECT FROM pg_partition_ancestors(c.source) a WHERE a <> c.source AND _is_captured(q, a)) THEN
        RETURN QUERY VALUES ('end', c.source);
        RETURN;
    END IF;

    RETURN QUERY SELECT 'inspect', c.source WHERE EXISTS (SELECT FROM _new_partition WHERE capture_id = c.id);
    IF EXISTS (SELECT FROM _watched_tables(c) m JOIN pg_trigger ON tgrelid = m WHERE starts_with(tgname || '_', '!rowpost_' || c.id || '_') AND tgenabled = 'D') THEN
        RETURN; -- Someone wants it off for now.
    ELSIF NOT _capture_is_whole(c.id) OR (CASE WHEN _is_view(c) THEN c.observed -> 'view' -> 'outdated' = 'true' ELSE c.key_lost OR _has_stale_key_kinds(c) END) THEN
        RETURN QUERY SELECT 'recapture', c.source WHERE _is_view(c) OR _next_key(c, c.source) IS NOT NULL;
    ELSE
        RETURN QUERY SELECT 'cover', m FROM _watched_tables(c) m JOIN pg_class ON oid = m WHERE relkind <> 'f' AND NOT _sees_truncate(c, m);
    END IF;
END $$;

-- All of a queue's tasks, in the order in which to do them, each with the role that it acts for. Only the few captures that may have a
-- task are looked at.
CREATE OR REPLACE FUNCTION rowpost._follow_tasks(q rowpost._queue) RETURNS TABLE (action text, capture_id integer, relation regclass, role text)
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    later regclass[];
BEGIN
    RETURN QUERY
    SELECT t.action, c.id, t.relation, c.captured_by FROM _capture c, _tasks_of_capture(q, c) t WHERE c.id = ANY (ARRAY(
        SELECT s.id FROM _capture s LEFT JOIN pg_class r ON r.oid = s.source
        WHERE s.queue_id = q.id AND s.active AND (NOT s.intact OR r.oid IS NULL OR s.followed AND relispartition)
        UNION SELECT n.capture_id FROM _new_partition n
        UNION SELECT r.capture_id FROM _replacements(q, NULL) r)) AND c.queue_id = q.id
    ORDER BY c.id;
    later := ARRAY(SELECT source FROM _later_tables(q, NULL) WHERE follow AND keyed AND original IS NULL);
    IF later <> '{}' THEN
        RETURN QUERY
        SELECT 'add', NULL::integer, t, (_call_for(q, (SELECT nspname FROM pg_class r JOIN pg_namespace n ON n.oid = relnamespace WHERE r.oid = t))).captured_by
        FROM _parents_first(later) t;
    END IF;
END $$;

-- Whether the owner of a table or view may have following capture it. Rowpost reads a table as its schema's owner, and a view as the
-- worker, so their owners' code may run as those roles. Someone with admin access must have accepted that for this owner.
CREATE OR REPLACE FUNCTION rowpost._is_trusted(q rowpost._queue, owner oid) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    IF pg_has_role(owner, _owner(), 'USAGE') OR EXISTS (
        SELECT FROM _grant g JOIN pg_roles r ON r.rolname = g.role
        WHERE g.access = 'admin' AND coalesce(g.queue_id = q.id, true) AND pg_has_role(owner, r.oid, 'USAGE')) THEN
        RETURN true;
    END IF;
    RETURN EXISTS (
        SELECT FROM _capture WHERE queue_id = q.id AND active
            AND (observed -> 'owner' = to_jsonb(owner) OR jsonb_path_query_array(observed, '$.view.tables.*.owner') @> to_jsonb(owner)));
END $$;

-- The statements that must run before a task can. The schema's owner needs the rights of each table's owner, since only an owner may
-- enable a trigger ALWAYS. The role that the task acts for needs what its own call would need.
CREATE OR REPLACE FUNCTION rowpost._missing_grants(q rowpost._queue, action text, capture integer, relation regclass, role text) RETURNS SETOF text
LANGUAGE plpgsql STABLE ROWS 1 SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    self constant regrole := _owner();
    caller constant regrole := (SELECT oid FROM pg_roles WHERE rolname = role AND action <> 'cover');
    tables regclass[] := ARRAY[relation];
BEGIN
    IF action IN ('inspect', 'end') THEN
        RETURN;
    ELSIF EXISTS (SELECT FROM pg_class WHERE oid = relation AND relkind = 'v') THEN
        tables := tables || ARRAY(
            SELECT base_table FROM _view_tables(relation) UNION SELECT g.base_table FROM _capture c, _given_links(c, relation) g WHERE c.id = capture);
    END IF;
    RETURN QUERY
    SELECT DISTINCT statement FROM unnest(tables) t, _descendants(t) m JOIN pg_class r ON r.oid = m, LATERAL (VALUES
        (action <> 'cover' AND NOT _is_trusted(q, relowner),
            format('SELECT rowpost.grant_access(%L, ''admin'', %L);', pg_get_userbyid(relowner), q.name)),
        -- A superuser's rights are too many, and two roles can't be members of each other.
        (relkind <> 'v' AND NOT pg_has_role(self, relowner, 'USAGE'), CASE WHEN pg_has_role(relowner, self, 'MEMBER')
            THEN format('ALTER TABLE %s OWNER TO %s;', m, self) ELSE format('GRANT %s TO %s;', relowner::regrole, self) END),
        (relkind <> 'v' AND NOT has_schema_privilege(self, relnamespace, 'USAGE'), format('GRANT USAGE ON SCHEMA %s TO %s;', relnamespace::regnamespace, self)),
        (m = t AND NOT has_schema_privilege(caller, relnamespace, 'USAGE'), format('GRANT USAGE ON SCHEMA %s TO %s;', relnamespace::regnamespace, caller)),
        (m = t AND (caller <> self OR relkind = 'v') AND NOT (has_table_privilege(caller, m, 'SELECT') AND (relkind = 'v' OR has_table_privilege(caller, m, 'TRIGGER'))),
            format('GRANT SELECT, TRIGGER ON %s TO %s;', m, caller))
    ) needs (is_missing, statement)
    -- The task itself refuses any other relation.
    WHERE is_missing AND r.oid >= 16384 AND relkind IN ('r', 'p', 'v');
END $$;
