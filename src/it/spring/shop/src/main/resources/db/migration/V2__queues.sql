SELECT rowpost.create_queue('mail');
SELECT rowpost.create_queue('ledger');
SELECT rowpost.capture('ledger', 'public.payments');
