-- Whether a row has caused an error of the view with this SQLSTATE. If the view fails for these keys without reading a row, it
-- raises that error.
CREATE OR REPLACE FUNCTION rowpost._is_row_error(capture integer, state text, keys text[] DEFAULT NULL) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp AS $$
BEGIN
    IF NOT _may_be_row_error(state) THEN
        RETURN false;
    END IF;
    PERFORM FROM _view_parts(capture, keys, most => 0) p, _query_view('SELECT 1 FROM ' || p.whole_rows) AS t (one integer);
    RETURN true;
END $$;

-- Looks up keys, and returns one row for each, with its position n. After an error, each half of the keys is tried by itself, and
-- a key that fails alone is not readable. Only with "whole" are documents read. With by_text, a key matches only the same text.
CREATE OR REPLACE FUNCTION rowpost._find_documents(capture integer, keys text[], whole boolean, by_text boolean)
RETURNS TABLE (n bigint, readable boolean, present boolean, document rowpost._image)
LANGUAGE plpgsql SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
DECLARE
    p constant record := _view_parts(capture, keys);
    has_row constant text := format('num_nulls(%s) = 0', p.key_list);
    half constant integer := cardinality(keys) / 2;
BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (t.n) t.n, true, t.present, t.document FROM _query_view(format('SELECT k.n, %s, %s FROM %s LEFT JOIN %s ON %s', has_row,
        CASE WHEN whole THEN format('CASE WHEN %s THEN %s END::_image', has_row, p.image) ELSE 'NULL::_image' END,
        p.given, CASE WHEN whole THEN p.whole_rows ELSE p.key_rows END,
        p.is_given || CASE WHEN by_text THEN format(' AND %s = k.key_text', p.key_text) ELSE '' END)) AS t (n bigint, present boolean, document _image);
EXCEPTION WHEN OTHERS THEN
    IF NOT _is_row_error(capture, SQLSTATE, keys) THEN
        RAISE;
    ELSIF half = 0 THEN
        RETURN QUERY VALUES (1::bigint, false, false, NULL::_image);
    ELSE
        RETURN QUERY SELECT * FROM _find_documents(capture, keys[:half], whole, by_text);
        RETURN QUERY SELECT half + f.n, f.readable, f.present, f.document FROM _find_documents(capture, keys[half + 1:], whole, by_text) f;
    END IF;
END $$;
