-- A view and its links compute their values under the settings of the session that captured them. The values are turned into text
-- afterwards, under the fixed settings that all images are made with.

-- The session's settings that can change a value, apart from the time zone and the search path.
CREATE OR REPLACE FUNCTION rowpost._session_settings() RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT jsonb_object_agg(name, current_setting(name))
        -- All values above 0 mean the same, and drivers set different ones.
        || jsonb_build_object('extra_float_digits', least(current_setting('extra_float_digits')::integer, 1)::text)
    FROM unnest('{DateStyle,IntervalStyle,timezone_abbreviations,bytea_output,xmlbinary,lc_monetary,lc_numeric,lc_time,
        default_text_search_config}'::text[]) name
$$;

-- A time zone as SHOW prints it. An unknown one raises an error.
CREATE OR REPLACE FUNCTION rowpost._time_zone_name(time_zone text) RETURNS text
LANGUAGE sql STRICT SET search_path = pg_catalog, rowpost, pg_temp SET TimeZone = 'UTC' AS $$
    SELECT set_config('TimeZone', time_zone, true)
$$;

-- Whether a value of this type has money in it. Of all texts in an image, only that of money can't be read under other settings.
CREATE OR REPLACE FUNCTION rowpost._has_money(type oid) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, rowpost, pg_temp AS $$
    SELECT jsonb_path_exists(_describe_type(type), 'strict $.** ? (@.name == "money" && !exists(@."type"))')
$$;

-- Reads such a value from an image's text. The second argument is a NULL of its type.
CREATE OR REPLACE FUNCTION rowpost._read_money(image_text text, INOUT value anyelement)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET lc_monetary = 'C' AS $$
BEGIN
    value := image_text;
END $$;

-- All settings that a view runs under. Its keys are constants in the statement, so a key with money keeps the C locale.
CREATE OR REPLACE FUNCTION rowpost._view_settings(c rowpost._capture) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    settings jsonb;
BEGIN
    SELECT v.settings || jsonb_build_object('TimeZone', time_zone, 'search_path', search_path) INTO STRICT settings
    FROM _view v WHERE capture_id = c.id;
    RETURN CASE WHEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.source AND attname = ANY (c.key_names) AND _has_money(atttypid))
        THEN settings - 'lc_monetary' ELSE settings END;
END $$;

-- Changes settings for the transaction, and returns the values that it replaced. It may be called with a user's search_path.
CREATE OR REPLACE FUNCTION rowpost._change_settings(settings jsonb) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    former jsonb;
BEGIN
    SELECT pg_catalog.jsonb_object_agg(key, pg_catalog.current_setting(key)) INTO former FROM pg_catalog.jsonb_each_text(settings)
    WHERE value OPERATOR(pg_catalog.<>) pg_catalog.current_setting(key);
    PERFORM pg_catalog.set_config(key, settings OPERATOR(pg_catalog.->>) key, true) FROM pg_catalog.jsonb_object_keys(former) key;
    RETURN former;
EXCEPTION WHEN invalid_parameter_value THEN
    RAISE undefined_object USING MESSAGE = pg_catalog.concat('a setting of its capture is no longer valid: ', SQLERRM);
END $$;

-- Whether the server still takes these settings. After a restore it may lack a locale, for example.
CREATE OR REPLACE FUNCTION rowpost._are_valid_settings(settings jsonb) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    PERFORM _change_settings(_change_settings(settings));
    RETURN true;
EXCEPTION WHEN undefined_object THEN
    RETURN false;
END $$;
