rule_files: [alerts.yml]
evaluation_interval: 5m

tests:
  - name: a new version that desyncs is named, and one with too few matches is not
    interval: 5m
    input_series:
      - series: tickloom_matches_total{game="duel", version="1", platform="x86_64-linux"}
        values: 0+100x60
      - series: tickloom_matches_desynced_total{game="duel", version="1", platform="x86_64-linux"}
        values: 0+1x60
      - series: tickloom_matches_total{game="duel", version="2", platform="aarch64-android"}
        values: _x48 0+20x12
      - series: tickloom_matches_desynced_total{game="duel", version="2", platform="aarch64-android"}
        values: _x48 0+2x12
      - series: tickloom_matches_total{game="duel", version="2", platform="wasm32"}
        values: _x48 0+1x12
      - series: tickloom_matches_desynced_total{game="duel", version="2", platform="wasm32"}
        values: _x48 0+1x12
    alert_rule_test:
      - eval_time: 3h
        alertname: TickloomDesyncsRising
      - eval_time: 5h
        alertname: TickloomDesyncsRising
        exp_alerts:
          - exp_labels: {severity: page, game: duel, version: "2", platform: aarch64-android}
            exp_annotations:
              summary: 10% of the matches of duel v2 on aarch64-android desync
              description: Run `tickloom diff` on the newest files in a relay's reports folder.

  - name: a share that is high but steady is no rise
    interval: 5m
    input_series:
      - series: tickloom_matches_total{game="duel", version="1", platform="x86_64-linux"}
        values: 0+100x60
      - series: tickloom_matches_desynced_total{game="duel", version="1", platform="x86_64-linux"}
        values: 0+5x60
    alert_rule_test:
      - eval_time: 5h
        alertname: TickloomDesyncsRising

  - name: a dead relay is named, even a day later, and another dead target is not
    interval: 5m
    input_series:
      - series: up{job="games", instance="a"}
        values: 1x3 0x400
      - series: tickloom_draining{job="games", instance="a"}
        values: 0x3 stale
      - series: up{job="games", instance="b"}
        values: 1x10 stale
      - series: tickloom_draining{job="games", instance="b"}
        values: 0x10 stale
      - series: up{job="shop", instance="c"}
        values: 0x400
    alert_rule_test:
      - eval_time: 15m
        alertname: TickloomRelayDown
      - eval_time: 25h
        alertname: TickloomRelayDown
        exp_alerts:
          - exp_labels: {severity: page, job: games, instance: a}
            exp_annotations:
              summary: The relay a does not answer
      - eval_time: 45m
        alertname: TickloomNoRelay
      - eval_time: 70m
        alertname: TickloomNoRelay
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No relay opens rooms
