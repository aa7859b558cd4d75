-- Whether the transaction in a lane row's xmax ended without a commit. A running worker always commits, so this detects a crashed
-- claim with no extra write in a normal one.
CREATE OR REPLACE FUNCTION rowpost._was_abandoned(locker xid) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, rowpost, pg_temp AS $$
DECLARE
    wide xid8 := _full_xid(locker);
BEGIN
    RETURN locker <> '0' AND wide < pg_snapshot_xmax(pg_current_snapshot()) AND pg_xact_status(wide) IS NOT DISTINCT FROM 'aborted';
END $$;
