# Prometheus rules for relays. `promtool test rules alerts.test.yml` checks them.

groups:
  - name: tickloom
    rules:
      - record: tickloom:matches:increase1h
        expr: sum by (game, version, platform) (increase(tickloom_matches_total[1h]))

      - record: tickloom:desync_share:ratio1h
        expr: >
          sum by (game, version, platform) (increase(tickloom_matches_desynced_total[1h]))
          / tickloom:matches:increase1h

      # Across versions and platforms, so that a new release has something to be compared with.
      - record: tickloom:desync_share:ratio1d_before
        expr: >
          sum by (game) (increase(tickloom_matches_desynced_total[1d] offset 1h))
          / (sum by (game) (increase(tickloom_matches_total[1d] offset 1h)) > 0)

      - alert: TickloomDesyncsRising
        expr: >
          (tickloom:desync_share:ratio1h > 0.02 and tickloom:matches:increase1h >= 100)
          unless (
            tickloom:desync_share:ratio1h
            <= on (game) group_left () 2 * tickloom:desync_share:ratio1d_before
          )
        for: 10m
        labels:
          severity: page
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the matches of {{ $labels.game }}
            v{{ $labels.version }} on {{ $labels.platform }} desync
          description: Run `tickloom diff` on the newest files in a relay's reports folder.

      # Whatever its job is called, a target that has shown a relay's metrics in the last week is one.
      - alert: TickloomRelayDown
        expr: up == 0 and on (job, instance) last_over_time(tickloom_draining[7d])
        for: 1m
        labels:
          severity: page
        annotations:
          summary: The relay {{ $labels.instance }} does not answer

      # Service discovery drops a dead target, and then there is no `up` for it.
      - alert: TickloomNoRelay
        expr: absent(tickloom_draining == 0)
        for: 5m
        labels:
          severity: page
        annotations:
          summary: No relay opens rooms

      - alert: TickloomStorageFailing
        expr: increase(tickloom_storage_failures_total[10m]) > 0 or tickloom_unwritten_files > 0
        labels:
          severity: page
        annotations:
          summary: The disk of {{ $labels.instance }} is full or too slow

      - alert: TickloomRedisDown
        expr: tickloom_redis_up == 0
        for: 1m
        labels:
          severity: page
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis, so it opens no named room"
