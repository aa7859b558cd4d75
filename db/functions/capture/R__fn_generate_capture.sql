-- Writes a capture's trigger function. Its options are constants in its text, so that a writer with an old snapshot has
-- them too. It knows columns only as strings, so no ALTER TABLE can break it. The usual change takes a few expressions
-- and one INSERT; any other goes to _unusual_events.
--
-- AFTER triggers fire when their statement ends, and by then a nested statement may have changed the row again and
-- queued that first. Two settings of the transaction say when this is possible: "rewritten" once it has changed a row
-- version of its own, and "born", the last command that gave a row its key.
CREATE OR REPLACE FUNCTION rowpost._generate_capture(c rowpost._capture) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    present constant text[] := _column_names(c.source);
    needed constant text[] := c.key_names || ARRAY(
        SELECT unnest(coalesce(c.columns, CASE WHEN c.narrowed THEN c.known_columns ELSE c.except_columns END))
        INTERSECT SELECT unnest(present) ORDER BY 1);
    rewritten constant text := quote_literal('rowpost.rewritten_' || c.id);
    born constant text := quote_literal('rowpost.born_' || c.id);
    pick constant text := _pick_sql(c);
    body text;
BEGIN
    body := format($body$
DECLARE
    op "char";
    key _image;
    image _image;
    was _image;
    hash bigint;
    slot bigint;
    usual boolean;
    outdated tid;
    reborn boolean;
    ignored text;
BEGIN
    IF %1$s = 'UPDATE' THEN
        op := 'u';
        image := # NEW;
        was := ((# OLD)%2$s) - image;
        usual := image ?& %3$L::text[] AND NOT was ?| %4$L::text[] AND NEW.xmax = '0' AND age(OLD.xmin) > 0;
        IF NOT usual THEN
            usual := image ?& %3$L::text[] AND NOT was ?| %4$L::text[] AND NOT %5$s;
            ignored := %8$s;
        END IF;
    ELSIF %1$s = 'INSERT' THEN
        op := 'c';
        image := # NEW;
        usual := image ?& %3$L::text[] AND NOT %5$s;
        ignored := %7$s;
    ELSIF %1$s = 'DELETE' THEN
        op := 'd';
        image := # OLD;
        usual := image ?& %3$L::text[] AND NOT %6$s;
        ignored := %8$s;
    ELSE
        PERFORM _capture_truncate(%9$s, TG_RELID);
        RETURN NULL;
    END IF;

    IF NOT usual THEN
        IF op <> 'd' THEN
            outdated := CASE WHEN %5$s THEN NEW.ctid END;
        END IF;
        IF op <> 'c' THEN
            reborn := %6$s;
        END IF;
        FOR op, key, image, was, hash IN
            SELECT * FROM _unusual_events(%10$L, TG_RELID, CASE WHEN op <> 'c' THEN # OLD END, CASE WHEN op <> 'd' THEN # NEW END,
                outdated, reborn)
        LOOP
    %11$s
        END LOOP;
        IF TG_OP = 'UPDATE' THEN
            ignored := %7$s;
        END IF;
    ELSIF was IS NULL OR NOT was = '' THEN%12$s
        key := image & %4$L::text[];
        hash := %13$s;
    %11$s
    END IF;
    RETURN NULL;
END$body$,
        CASE WHEN c.filter IS NULL THEN 'TG_OP' ELSE 'coalesce(TG_ARGV[0], TG_OP)' END, pick, needed, c.key_names,
        format('(NEW.xmax <> ''0'' AND current_setting(%s, true) IS NOT DISTINCT FROM ''on'')', rewritten),
        -- cmax is no command's number if the transaction made the version too.
        format('coalesce(nullif(current_setting(%s, true), '''')::bigint
            > CASE WHEN age(OLD.xmin) > 0 THEN OLD.cmax::text::bigint ELSE -1 END, false)', born),
        format('set_config(%1$s, greatest(NEW.cmin::text::bigint, nullif(current_setting(%1$s, true), '''')::bigint)::text, true)', born),
        format('CASE WHEN age(OLD.xmin) <= 0 THEN set_config(%s, ''on'', true) END', rewritten),
        c.id, to_jsonb(c) || jsonb_build_object('source', c.source::oid, 'filter', NULL, 'observed', c.observed - 'members' - 'labels'),
        _insert_sql((SELECT q FROM _queue q WHERE id = c.queue_id), c.id, 'nextval(''rowpost._event_id'')'),
        CASE WHEN pick <> '' THEN format(E'\n        image := image%s;', pick) END, _hash_sql(c, 'image'));
    EXECUTE format($ddl$
        CREATE OR REPLACE FUNCTION rowpost._capture_%1$s() RETURNS trigger
        LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp
        SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET IntervalStyle = 'postgres' SET extra_float_digits = 3
        SET bytea_output = 'hex' SET lc_monetary = 'C' AS %2$L;
        -- Whoever may attach it to a table can forge events. The table's owner needs that right to add partitions.
        REVOKE ALL ON FUNCTION _capture_%1$s FROM PUBLIC;
        GRANT EXECUTE ON FUNCTION _capture_%1$s TO %3$s
        $ddl$, c.id, body, (SELECT relowner::regrole FROM pg_class WHERE oid = c.source));
END $$;
