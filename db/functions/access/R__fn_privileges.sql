-- The PostgreSQL privileges that each access level needs. The functions and views themselves check access to single queues.
CREATE OR REPLACE FUNCTION rowpost._privileges()
RETURNS TABLE (access text, queue_id integer, object text, privilege text, needs_all_queues boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, rowpost, pg_temp SET jit = off AS $$
BEGIN
    RETURN QUERY
    WITH shared (levels, names) AS (VALUES
        ('{admin,operator,worker,monitor,emitter,consumer}'::text[], '{_installation}'::text[]),
        ('{admin,operator,worker,monitor}', '{subscriptions}'),
        ('{admin,operator}', '{_event_source,_event_key,_event_before,_event_after}'),
        ('{admin,operator,consumer}', '{to_row}'),
        ('{admin}', '{subscribe,unsubscribe}'),
        ('{worker}', '{maintain,_maintain,_has_consumers,_touch_lanes,_timer_step,_make_due}'),
        ('{consumer}', '{receive,ack,nack,extend_lease}'),
        ('{admin,operator,worker,monitor}', '{queues,captures,links,backfills,repairs,problems,
            _queues_for,_queue_figures,_backfill_figures,_list_problems,_capture_is_whole}'),
        ('{admin,operator,worker}', '{_queue_for,_tables,_newest_events,_fingerprints,_refresh,_write_state,_repair_send,_reserve_deletes,_are_running,_repair_delete,
            _load_begin,_load_rows,_load_refuse_row,_undelivered_among,_query_view,_view_parts,_view_range_end,_image_of,_send_utf8,_is_portable}'),
        ('{admin,operator,worker}', '{_verify_start,_verify_clear,_verify_stop_delivery,_verify_reading,_verify_whole,_verify_digest_sql,
            _verify_next,_verify_digest,_verify_rows,_verify_find,_verify_absent,_verify_undelivered,_verify_pending,
            _verify_view_next,_verify_view_digest,_verify_view_rows,_verify_view_find,_verify_view_absent,_verify_view_undelivered,
            _verify_view_pending,_verify_view_keys,_verify_view_look_up,_verify_view_unlinked,
            _verify_has_events,_verify_changed_keys,_verify_versions,_verify_row_sum,_verify_sum_changes}'),
        ('{admin,operator}', '{events,_jsonb,_context_json,requeue,discard,pause,resume,purge,backfill,cancel_backfill,accept_copy,confirm_repair,cancel_repair,
            _backfill_sources,_start_backfill,_filter_condition,replay,cancel_replay,_count_replay,_replay_progress}'),
        ('{admin}', '{create_queue,alter_queue,drop_queue,_drop_queue,capture,_needs_capture,_register_capture,
            _finish_capture,_create_triggers,_lend_rights,_take_back_rights,_members,_owner,uncapture,
            _install_capture,_lend_table,_lend_sequences,_unreadable_sequences,_record_lent_sequences,
            _unregister_capture,capture_schema,_register_schema,_check_except_tables,_lock_tables,_uncapture_all,
            capture_view,_register_view,_install_view,_links_to_install,_finish_view}'),
        ('{worker}', '{_queue,_is_backfilling,_was_abandoned,_tidy,_note_outage,_note_sink,
            _park,_park_unsent,_end_parked,_event_columns,_parked_keys,_change_keys,_release,_leased_keys_sql,_hold_backlog,_cover,
            _waits_for_route,_schedule_probe,_advance_routes,_restore_probes,_try_lock_lanes,_note_marked,_reset_crashes,
            _load_plan,_load_end,_lock_repair,_may_repair_whole,_save_whole,_fail_backfill,_cancel_refused_rows,
            _end_leases,_backfill_step,_unsealed_segments,_replay_step,_note_abandoned,_from_utf8,
            _backfilling_queues,_micros_until_due,_unbuilt_queues,_repairing_queues,_is_repairing_rows,_awaits_acceptance,_next_repair_range,
            _start_repairs,_repair_step,_save_alter,_save_extra_keys,_save_differences,_save_overwrite,_fail_repair_step,_spend_check_time,
            _register_producer,_lock_producer,_retire_producer,_retired_producers,_remove_producers,
            _view_work,_link_step,_claim_changes,_run_link,_mark_stale,_merge_stale,_build_step,_claim_stale,_build_keys,_queue_documents,
            _walk_step,_claim_walk,_end_walk,_fail_view_item,_note_view_error}'),
        ('{admin,operator,worker}', '{_run_view,_change_settings,_read_money,_view_keys,_possible_keys,_keys_in_table,_keys_by_links_sql,
            _find_documents,_is_row_error,_may_be_row_error,_send_sql}'),
        ('{admin}', '{_create_link_triggers,_create_truncate_trigger,_descendants,_try_lock_tables,_parents_first}'),
        ('{worker}', '{_follow_plan,_follow_step,_catalog_stamp}'),
        ('{admin,operator}', '{endpoints,_waiting_for_route,set_endpoint,rotate_endpoint_secret,disable_endpoint,enable_endpoint,drop_endpoint}'),
        ('{admin,operator,worker}', '{_endpoints_of}'),
        ('{worker}', '{_lock_endpoints,_note_endpoints}'),
        ('{worker}', '{_safe_message}'),
        ('{worker}', '{_seal}'),
        ('{worker}', '{_cut,_plan_cuts,_join_cuts,_end_cut,_transaction_of,_xid_at_age_zero,_undelivered_bytes}'),
        ('{worker}', '{_note_copy_ids}'),
        ('{worker}', '{_source_columns,_source_history,_source_default,_unfit_constraints,_new_copies,_note_new_copy,_resend_rows}'),
        ('{emitter}', '{emit,publish,cancel,_cancel,_subscribers,_id_for_emitter,_emitter_function,_check_event}')
    ), objects (name, object, privilege) AS (
        SELECT relname, 'TABLE rowpost.' || quote_ident(relname), p
        FROM pg_class, unnest(CASE relname WHEN 'events' THEN '{SELECT,UPDATE}' ELSE '{SELECT}' END::text[]) p
        WHERE relnamespace = 'rowpost'::regnamespace AND relkind IN ('r', 'v')
        UNION ALL
        SELECT proname, 'ROUTINE ' || oid::regprocedure, 'EXECUTE'
        FROM pg_proc WHERE pronamespace = 'rowpost'::regnamespace
    )
    SELECT level, NULL::integer, o.object, o.privilege, o.name = '_subscribers'
    FROM shared s CROSS JOIN unnest(s.levels) level CROSS JOIN unnest(s.names) listed
    JOIN objects o ON listed = o.name::text COLLATE "C"
    UNION ALL
    SELECT level, NULL, 'SCHEMA rowpost', 'USAGE', false FROM unnest('{admin,operator,worker,monitor,emitter,consumer}'::text[]) level
    UNION ALL
    SELECT own.level, q.id, format(own.object, q.id), p, false
    FROM _queue q, (VALUES
        ('worker', 'TABLE rowpost._pending_%s', '{SELECT,UPDATE,DELETE}'::text[]),
        ('worker', 'TABLE rowpost._parked_%s', '{SELECT,INSERT,UPDATE,DELETE}'),
        ('worker', 'TABLE rowpost._history_%s', '{INSERT}'),
        ('worker', 'TABLE rowpost._lane_%s', '{SELECT,UPDATE}'),
        ('worker', 'TABLE rowpost._scheduled_%s', '{SELECT}'),
        ('emitter', 'ROUTINE _emit_%s(text,text,jsonb)', '{EXECUTE}'),
        ('emitter', 'ROUTINE _schedule_%s(text,text,jsonb,timestamp with time zone)', '{EXECUTE}'),
        ('emitter', 'ROUTINE _cancel_%s(text,text,bigint[])', '{EXECUTE}')
    ) own (level, object, privileges), unnest(own.privileges) p
    UNION ALL
    SELECT 'worker', s.queue_id, format('TABLE rowpost._pending_%s_%s', s.queue_id, s.slot), p, false
    FROM _segment s, unnest('{SELECT,UPDATE,DELETE}'::text[]) p WHERE s.kind = 'pending';
END $$;
