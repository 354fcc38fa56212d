groups:
  - name: cotakt
    rules:
      - alert: CotaktDown
        expr: up{job="cotakt"} == 0
        for: 1m
        annotations: {summary: A server does not answer.}
      - alert: CotaktStoreAway
        expr: cotakt_store_up == 0
        for: 1m
        annotations: {summary: "The store is away or full, so events are refused."}
      - alert: CotaktStoreFails
        expr: increase(cotakt_store_failures_total[5m]) > 0
        annotations: {summary: The store has failed a read or a write. The log says why.}
      - alert: CotaktStoreLostWrites
        expr: increase(cotakt_store_rollbacks_total[1h]) > 0
        annotations: {summary: "Redis lost its newest writes, as in a failover. The log names the sites."}
      - alert: CotaktErasureIncomplete
        expr: cotakt_purge_owed == 1
        for: 10m
        annotations: {summary: Erased data is still in the store's files. The log says why.}
      - alert: CotaktTokensStale
        expr: cotakt_tokens_stale == 1
        annotations: {summary: "The file of tokens cannot be read, so revoked tokens still work."}
      - alert: CotaktSitesUnplanned
        expr: sum(cotakt_planned_sites) < max(cotakt_sites)
        for: 1m
        annotations: {summary: No replica plans some sites.}
      - alert: CotaktPlanningFails
        expr: cotakt_failing_sites > 0 or increase(cotakt_plans_total{outcome="failed"}[10m]) > 2
        annotations: {summary: Planning keeps failing. The log names the site.}
      - alert: CotaktRepairsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(cotakt_repair_seconds_bucket[10m]))) > 1
        for: 10m
        annotations: {summary: One repair in twenty takes over a second. Add cores.}
      - alert: CotaktEventsRefused
        expr: increase(cotakt_events_total{outcome=~"invalid|conflict|too_old"}[10m]) > 0
        annotations: {summary: "Events are refused, so plans may not match the floor."}
