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
        annotations: {summary: "The store does not answer, so events are refused."}
      - alert: CotaktSitesUnplanned
        expr: sum(cotakt_planned_sites) < max(cotakt_sites)
        for: 1m
        annotations: {summary: No replica plans some sites.}
      - alert: CotaktPlanningFails
        expr: increase(cotakt_plans_total{outcome="failed"}[10m]) > 2
        annotations: {summary: Planning keeps failing. The log names the site.}
      - alert: CotaktRepairsSlow
        expr: histogram_quantile(0.95, sum by (le) (rate(cotakt_repair_seconds_bucket[10m]))) > 1
        for: 10m
        annotations: {summary: One repair in twenty takes over a second. Add cores.}
      - alert: CotaktEventsRefused
        expr: increase(cotakt_events_total{outcome=~"invalid|conflict|too_old"}[10m]) > 0
        annotations: {summary: "Events are refused, so plans may not match the floor."}
