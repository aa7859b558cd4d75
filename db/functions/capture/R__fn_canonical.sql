-- Keys that compare equal must share a lane, even if their text differs, as with 1.0 and 1.00. This returns one text for all such
-- values. Unequal values may get the same text too, which only means that they are delivered in order.
CREATE OR REPLACE FUNCTION rowpost._canonical(value text, kind text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF kind = 'exact' THEN
        RETURN value;
    ELSIF kind = 'loose' THEN
        RETURN regexp_replace(lower(rtrim(value)), E'(\\.[0-9]*[1-9])0+\\M|\\.0+\\M|-(?=0(?![.0-9]))', E'\\1', 'g');
    END IF;
    BEGIN
        IF kind = 'interval' THEN
            RETURN interval_hash(value::interval);
        END IF;
        EXECUTE format('SELECT hashtext(rtrim($1) COLLATE %s)', kind::regcollation) INTO STRICT value USING value;
        RETURN value;
    EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation THEN
        RETURN value; -- The column has changed its type or collation.
    END;
END $$;

-- How _canonical treats each key column: exact (equal values have equal text), loose (they may differ in case, trailing spaces or
-- zeros), interval, or the name of a nondeterministic collation.
CREATE OR REPLACE FUNCTION rowpost._key_kinds(source regclass, names text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE
            WHEN NOT o.collisdeterministic THEN format('%s.%I', o.collnamespace::regnamespace, o.collname)
            WHEN t.oid = 'interval'::regtype THEN 'interval'
            WHEN t.typtype = 'e' OR t.oid = 'bpchar'::regtype AND b.modifier > 0 OR t.oid = ANY (
                '{int2,int4,int8,oid,text,varchar,name,uuid,bool,bytea,date,time,timetz,timestamp,timestamptz,inet,cidr,macaddr,money}'::regtype[])
                THEN 'exact'
            ELSE 'loose' END
        FROM unnest(names) WITH ORDINALITY k (name, place) JOIN pg_attribute a ON a.attrelid = source AND a.attname = k.name
        CROSS JOIN _base_type(a.atttypid, a.atttypmod) b JOIN pg_type t ON t.oid = b.type
        LEFT JOIN pg_collation o ON o.oid = a.attcollation
        ORDER BY place);
END $$;

-- The hash of the key in an image. It uses only the values, so renaming a column doesn't change it. _hash_sql generates a faster
-- expression with the same result.
CREATE OR REPLACE FUNCTION rowpost._hash(c rowpost._capture, image rowpost._image) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    hash bigint := c.id;
BEGIN
    FOR place IN 1..cardinality(c.key_names) LOOP
        hash := hashtextextended(coalesce(_canonical(image -> c.key_names[place], c.key_kinds[place]), ''), hash);
    END LOOP;
    RETURN hash;
END $$;

CREATE OR REPLACE FUNCTION rowpost._hash_sql(c rowpost._capture, image text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    hash text := c.id;
BEGIN
    IF NOT _has_key(c) THEN
        RETURN format('hashtextextended(concat(%s), %s)', image, c.id);
    END IF;
    FOR place IN 1..cardinality(c.key_names) LOOP
        hash := format('hashtextextended(coalesce(%s, ''''), %s)', format(
            CASE c.key_kinds[place] WHEN 'exact' THEN '%s -> %L::text' ELSE '_canonical(%s -> %L::text, %L)' END,
            image, c.key_names[place], c.key_kinds[place]), hash);
    END LOOP;
    RETURN hash;
END $$;
