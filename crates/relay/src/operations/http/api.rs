//! The route by which a backend puts a command into a match: `POST /rooms/NAME/commands`.

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{ALLOW, AUTHORIZATION, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Method, Request, Response, StatusCode};
use percent_encoding::percent_decode_str;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use tickloom_protocol::{Receipt, Refusal, RefusalReason, ServerCommandError, limits};
use tokio::sync::oneshot;

use crate::mailbox::ToAcceptor;
use crate::operations::token::check_server_token;
use crate::server_command::ServerCommand;
use crate::shared::Shared;

/// Why a request has failed: its status, a name for programs, and a message for people.
struct Problem(StatusCode, &'static str, String);

pub(super) async fn answer(request: Request<Incoming>, shared: &Shared) -> Response<String> {
    match give_command(request, shared).await {
        Ok(Receipt { tick, round, is_new }) => {
            let status = if is_new { StatusCode::CREATED } else { StatusCode::OK };
            json_response(status, &json!({ "tick": tick.get(), "round": round }))
        }
        Err(Problem(status, error, message)) => {
            json_response(status, &json!({ "error": error, "message": message }))
        }
    }
}

fn json_response(status: StatusCode, body: &Value) -> Response<String> {
    let mut response = super::response(status, "application/json", format!("{body}\n"));
    let hint = match status {
        StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
        StatusCode::METHOD_NOT_ALLOWED => Some((ALLOW, "POST")),
        _ => None,
    };
    response
        .headers_mut()
        .extend(hint.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn give_command(request: Request<Incoming>, shared: &Shared) -> Result<Receipt, Problem> {
    let (head, body) = request.into_parts();
    let room = room_in(head.uri.path()).ok_or_else(|| {
        Problem(StatusCode::NOT_FOUND, "no_such_route", "try POST /rooms/NAME/commands".into())
    })?;
    if head.method != Method::POST {
        return Err(Problem(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", "use POST".into()));
    }
    let token = bearer_token(&head.headers).ok_or_else(|| {
        Refusal::new(RefusalReason::TokenMissing, "give the header `Authorization: Bearer TOKEN`")
    })?;
    check_server_token(&shared.config.operations.token_keys, token, &room)?;

    let key = head.headers.get("idempotency-key").filter(|key| !key.is_empty());
    let key = key
        .ok_or_else(|| bad_request("give the header `Idempotency-Key`, the same in each retry"))?;
    let key = *digest(&SHA256, key.as_bytes()).as_ref().first_chunk().expect("a hash has 32 bytes");
    let bytes = match Limited::new(body, limits::COMMAND_BYTES).collect().await {
        Ok(body) => Vec::from(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => {
            return Err(ServerCommandError::TooMuch.into());
        }
        Err(error) => return Err(bad_request(format!("the body cannot be read: {error}"))),
    };

    let (sender, answer) = oneshot::channel();
    let reply = Box::new(|answer| _ = sender.send(answer));
    let command = Box::new(ServerCommand { room, key, bytes, reply });
    shared.acceptor.post([ToAcceptor::ServerCommand(command)]);
    let stopped =
        |_| Problem(StatusCode::SERVICE_UNAVAILABLE, "stopped", "the relay has stopped".into());
    Ok(answer.await.map_err(stopped)??)
}

fn room_in(path: &str) -> Option<String> {
    let name = path.strip_prefix("/rooms/")?.strip_suffix("/commands")?;
    percent_decode_str(name).decode_utf8().ok().map(String::from)
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

fn bad_request(message: impl Into<String>) -> Problem {
    Problem(StatusCode::BAD_REQUEST, "bad_request", message.into())
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let (status, error) = match refusal.reason() {
            RefusalReason::TokenRole | RefusalReason::TokenRoom => {
                (StatusCode::FORBIDDEN, "forbidden")
            }
            _ => (StatusCode::UNAUTHORIZED, "unauthorized"),
        };
        Self(status, error, refusal.to_string())
    }
}

impl From<ServerCommandError> for Problem {
    fn from(error: ServerCommandError) -> Self {
        let (status, name) = match error {
            ServerCommandError::NoSuchRoom => (StatusCode::NOT_FOUND, "no_such_room"),
            ServerCommandError::NotStarted => (StatusCode::CONFLICT, "not_started"),
            ServerCommandError::Over => (StatusCode::GONE, "over"),
            ServerCommandError::KeyReused => (StatusCode::UNPROCESSABLE_ENTITY, "key_reused"),
            ServerCommandError::TooMuch => (StatusCode::PAYLOAD_TOO_LARGE, "too_much"),
            _ => (StatusCode::FORBIDDEN, "not_allowed"),
        };
        Self(status, name, error.to_string())
    }
}
