# The source comes from ROWPOST_URL.
http:
  listen: ${LISTEN:-0.0.0.0:9187}
queues:
  search:
    sink:
      type: opensearch
      url: ${SEARCH_URL}
      index: "{table}"
      create_index: true
