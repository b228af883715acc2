//! The three routes that operators' tools ask for.

use hyper::{Method, Response, StatusCode};
use prometheus_client::encoding::prometheus_text;

use crate::operations::prometheus;
use crate::shared::Shared;

pub(super) fn answer(method: &Method, path: &str, shared: &Shared) -> Response<String> {
    let (status, body) = route(method, path, shared);
    super::response(status, prometheus_text::CONTENT_TYPE, body)
}

fn route(method: &Method, path: &str, shared: &Shared) -> (StatusCode, String) {
    const UNAVAILABLE: StatusCode = StatusCode::SERVICE_UNAVAILABLE;
    if !matches!(*method, Method::GET | Method::HEAD) {
        return (StatusCode::METHOD_NOT_ALLOWED, "use GET\n".into());
    }
    let is_full = shared.metrics.connections.get() >= shared.config.limits.connections as u64;
    let lacks_redis =
        shared.config.operations.redis.is_some() && shared.metrics.redis_up.get() == 0;
    match path {
        "/metrics" => (StatusCode::OK, prometheus::page(shared)),
        "/healthz" | "/readyz" if !shared.is_healthy() => (UNAVAILABLE, "broken\n".into()),
        "/readyz" if shared.is_draining() => (UNAVAILABLE, "draining\n".into()),
        "/readyz" if is_full => (UNAVAILABLE, "full\n".into()),
        "/readyz" if lacks_redis => (UNAVAILABLE, "Redis cannot be used: see the log\n".into()),
        "/healthz" | "/readyz" => (StatusCode::OK, "ok\n".into()),
        _ => (StatusCode::NOT_FOUND, "try /metrics, /healthz or /readyz\n".into()),
    }
}
