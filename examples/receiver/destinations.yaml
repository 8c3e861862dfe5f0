destinations:
  pager:
    kind: webhook
    url: http://127.0.0.1:9000/hook
    secret_env: PAGER_SECRET
