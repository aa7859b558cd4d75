-- Records the ids that a sink gives its copies, with NULL for a copy that doesn't exist. An id changes when the copy may have lost
-- writes, deletes among them, so a change is a cause for a repair. Of workers that report the same change, only the first records
-- it. Returns whether there was one.
CREATE OR REPLACE FUNCTION rowpost._note_copy_ids(queue text, captures integer[], ids text[]) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp SET lock_timeout = '1s' AS $$
DECLARE
    q constant _queue := _queue_for(queue, '{worker}');
    copy record;
    changed boolean := false;
BEGIN
    FOR copy IN
        SELECT given.* FROM unnest(captures, ids) given (capture_id, id)
        JOIN _capture c ON c.id = given.capture_id AND c.queue_id = q.id AND c.active
        LEFT JOIN _copy_id known ON known.capture_id = c.id
        WHERE known.id IS DISTINCT FROM given.id ORDER BY c.id
    LOOP
        DELETE FROM _copy_id WHERE capture_id = copy.capture_id AND id IS DISTINCT FROM copy.id;
        IF FOUND THEN
            PERFORM _suspect(copy.capture_id, 'its destination was restarted, restored or replaced, and may have lost writes', 'extra_rows');
            changed := true;
        END IF;
        INSERT INTO _copy_id SELECT copy.capture_id, copy.id WHERE copy.id IS NOT NULL ON CONFLICT DO NOTHING;
    END LOOP;
    RETURN changed;
END $$;
