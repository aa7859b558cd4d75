-- Workers of earlier versions can't use version 3. One that is still running delivers nothing, because each of its claims calls a
-- function that is dropped below.
UPDATE rowpost._installation SET version = 3, oldest_worker = 3;

-- Functions of earlier versions that were removed, or now have other parameters or results. A new installation has none of them.
DROP FUNCTION IF EXISTS rowpost._newer_feature, rowpost._open_segments, rowpost._unsealed_segments;
DROP FUNCTION IF EXISTS rowpost.capture_view, rowpost._register_view;

ALTER TABLE rowpost._view ADD COLUMN time_zone text NOT NULL DEFAULT 'UTC'; -- the view and its links run in it

ALTER TABLE rowpost._capture
    ADD COLUMN send_new_columns boolean NOT NULL DEFAULT false, -- with except_columns; otherwise only known_columns are sent
    ADD COLUMN unlisted_columns text[]; -- with columns: those that it left out, following renames
UPDATE rowpost._capture SET unlisted_columns = ARRAY(SELECT jsonb_object_keys(observed -> 'columns') EXCEPT SELECT unnest(known_columns))
WHERE columns IS NOT NULL;
