//! Reads what a relay on another machine has cost from its metrics.

use std::time::Duration;

use tickloom_io::Usage;

const REQUEST_TIME: Duration = Duration::from_secs(2);

/// The usage of the relay that serves its metrics at `HOST:PORT`, if it answers and reports it.
pub fn scrape_usage(metrics_address: &str) -> Option<Usage> {
    let config = ureq::Agent::config_builder().timeout_global(Some(REQUEST_TIME));
    let agent = ureq::Agent::from(config.proxy(None).max_redirects(0).build());
    let response = agent.get(format!("http://{metrics_address}/metrics")).call().ok()?;
    let page = response.into_body().read_to_string().ok()?;
    let value = |name| page.lines().find_map(|it| it.strip_prefix(name)?.trim().parse().ok());
    Some(Usage {
        cpu: Duration::try_from_secs_f64(value("process_cpu_seconds_total")?).ok()?,
        resident_bytes: value("process_resident_memory_bytes")? as u64,
    })
}
