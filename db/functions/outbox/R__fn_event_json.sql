-- The columns that rowpost.events and receive compute from a stored event. Callers inline these functions.

CREATE OR REPLACE FUNCTION rowpost._event_source(op "char", image rowpost._image, schema_now name, table_now name, first_schema text, first_table text)
RETURNS text
LANGUAGE sql STABLE
RETURN CASE op WHEN 'm' THEN image OPERATOR(rowpost.->) 'type'
    ELSE coalesce(schema_now || '.' || table_now, first_schema || '.' || first_table) END COLLATE "default";

CREATE OR REPLACE FUNCTION rowpost._event_key(op "char", key rowpost._image, image rowpost._image) RETURNS jsonb
LANGUAGE sql STABLE
RETURN CASE op WHEN 'm' THEN to_jsonb(key OPERATOR(rowpost.->) 'key') ELSE rowpost._jsonb(CASE WHEN key OPERATOR(rowpost.=) '' THEN image ELSE key END) END;

CREATE OR REPLACE FUNCTION rowpost._event_before(op "char", image rowpost._image, was rowpost._image, is_of_view boolean) RETURNS jsonb
LANGUAGE sql STABLE
RETURN CASE WHEN is_of_view THEN rowpost._jsonb(was) WHEN op = 'u' THEN rowpost._jsonb(image OPERATOR(rowpost.||) was) WHEN op = 'd' THEN rowpost._jsonb(image) END;

CREATE OR REPLACE FUNCTION rowpost._event_after(op "char", image rowpost._image) RETURNS jsonb
LANGUAGE sql STABLE
RETURN CASE op WHEN 'm' THEN (image OPERATOR(rowpost.->) 'payload')::jsonb WHEN 'd' THEN NULL ELSE rowpost._jsonb(image) END;
