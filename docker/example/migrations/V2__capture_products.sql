SELECT rowpost.create_queue('search');
SELECT rowpost.capture('search', 'products', columns => '{id,name,price}');
SELECT rowpost.backfill('search');
