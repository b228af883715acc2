//! The routes by which a backend lists rooms, puts a command into a match, and ends one.

use std::sync::Arc;

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Incoming;
use hyper::header::{ALLOW, AUTHORIZATION, HeaderMap, HeaderValue, WWW_AUTHENTICATE};
use hyper::{Method, Request, Response, StatusCode};
use percent_encoding::percent_decode_str;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use tickloom_protocol::text::{plain, plain_json};
use tickloom_protocol::{Receipt, Refusal, RefusalReason, ServerCommandError, limits};
use tokio::sync::{mpsc, oneshot};

use crate::mailbox::ToAcceptor;
use crate::room_report::RoomReport;
use crate::server_command::{Order, ServerCommand};
use crate::shared::Shared;

/// Why a request has failed: its status, a name for programs, and a message for people.
struct Problem(StatusCode, &'static str, String);

/// What a path names.
enum Route {
    Rooms,
    Room(String),
    Commands(String),
}

impl Route {
    fn of(path: &str) -> Option<Self> {
        let name = |text| percent_decode_str(text).decode_utf8().ok().map(String::from);
        match path.strip_prefix("/rooms")? {
            "" | "/" => Some(Self::Rooms),
            rest => match (rest.strip_prefix('/')?, rest[1..].strip_suffix("/commands")) {
                (_, Some(room)) => name(room).map(Self::Commands),
                (room, None) => name(room).map(Self::Room),
            },
        }
    }

    fn room(&self) -> Option<&str> {
        match self {
            Self::Rooms => None,
            Self::Room(name) | Self::Commands(name) => Some(name),
        }
    }

    fn methods(&self) -> &'static str {
        match self {
            Self::Rooms => "GET",
            Self::Room(_) => "GET, DELETE",
            Self::Commands(_) => "POST",
        }
    }
}

pub(super) async fn answer(request: Request<Incoming>, shared: &Shared) -> Response<String> {
    let route = Route::of(request.uri().path());
    let methods = route.as_ref().map(Route::methods);
    let (status, body) =
        serve(route, request, shared).await.unwrap_or_else(|Problem(status, error, message)| {
            (status, json!({ "error": error, "message": message }))
        });
    let mut response =
        super::response(status, "application/json", plain_json(&format!("{body}\n")));
    let hint = match status {
        StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Bearer")),
        StatusCode::METHOD_NOT_ALLOWED => methods.map(|methods| (ALLOW, methods)),
        _ => None,
    };
    response
        .headers_mut()
        .extend(hint.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

async fn serve(
    route: Option<Route>,
    request: Request<Incoming>,
    shared: &Shared,
) -> Result<(StatusCode, Value), Problem> {
    let route = route.ok_or_else(|| {
        let hint = "try GET /rooms, DELETE /rooms/NAME or POST /rooms/NAME/commands";
        Problem(StatusCode::NOT_FOUND, "no_such_route", hint.into())
    })?;
    if !route.methods().split(", ").any(|method| request.method() == method) {
        let hint = format!("use {}", route.methods());
        return Err(Problem(StatusCode::METHOD_NOT_ALLOWED, "wrong_method", hint));
    }
    let own_room = authorize(request.headers(), route.room(), shared)?;
    let place = |receipt: Receipt| json!({ "tick": receipt.tick.get(), "round": receipt.round });
    match route {
        Route::Rooms => Ok((StatusCode::OK, json!({ "rooms": list(own_room, shared).await }))),
        Route::Room(room) if request.method() == Method::GET => {
            // Rooms whose match is over may still have the name.
            let rooms = list(Some(room), shared).await;
            let room = rooms.iter().find(|room| room.phase != "over").or(rooms.last());
            Ok((StatusCode::OK, json!(room.ok_or(ServerCommandError::NoSuchRoom)?)))
        }
        Route::Room(room) => {
            let receipt = give(room.clone(), Order::End, shared).await?;
            tracing::info!(room = plain(&room), "a backend has ended a room");
            Ok((StatusCode::OK, place(receipt)))
        }
        Route::Commands(room) => {
            let receipt = give(room, read_command(request).await?, shared).await?;
            Ok((if receipt.is_new { StatusCode::CREATED } else { StatusCode::OK }, place(receipt)))
        }
    }
}

/// Returns the one room that the token is limited to.
fn authorize(
    headers: &HeaderMap,
    room: Option<&str>,
    shared: &Shared,
) -> Result<Option<String>, Refusal> {
    let keys = shared.keyring.current();
    let (token, verifier) = bearer_token(headers).zip(keys.tokens.as_ref()).ok_or_else(|| {
        Refusal::new(RefusalReason::TokenMissing, "give the header `Authorization: Bearer TOKEN`")
    })?;
    verifier.check_backend(token, room)
}

/// All rooms, or those with one name, oldest first.
async fn list(name: Option<String>, shared: &Shared) -> Vec<RoomReport> {
    // The limit on rooms bounds it.
    let (sender, mut reports) = mpsc::unbounded_channel();
    shared.acceptor.post([ToAcceptor::ListRooms(Arc::new(move |it| _ = sender.send(it)))]);
    let mut rooms = Vec::new();
    while let Some(report) = reports.recv().await {
        if name.as_ref().is_none_or(|name| *name == report.room) {
            rooms.push(report);
        }
    }
    rooms.sort_by(|left, right| left.id.cmp(&right.id));
    rooms
}

async fn read_command(request: Request<Incoming>) -> Result<Order, Problem> {
    let key = request.headers().get("idempotency-key").filter(|key| !key.is_empty());
    let key = key
        .ok_or_else(|| bad_request("give the header `Idempotency-Key`, the same in each retry"))?;
    let key = *digest(&SHA256, key.as_bytes()).as_ref().first_chunk().expect("a hash has 32 bytes");
    match Limited::new(request.into_body(), limits::COMMAND_BYTES).collect().await {
        Ok(body) => Ok(Order::Log { key, bytes: body.to_bytes().into() }),
        Err(error) if error.is::<LengthLimitError>() => Err(ServerCommandError::TooMuch.into()),
        Err(error) => Err(bad_request(format!("the body cannot be read: {error}"))),
    }
}

async fn give(room: String, order: Order, shared: &Shared) -> Result<Receipt, Problem> {
    let (sender, answer) = oneshot::channel();
    let reply = Box::new(|answer| _ = sender.send(answer));
    let command = Box::new(ServerCommand { room, order, reply });
    shared.acceptor.post([ToAcceptor::ServerCommand(command)]);
    let stopped =
        |_| Problem(StatusCode::SERVICE_UNAVAILABLE, "stopped", "the relay has stopped".into());
    Ok(answer.await.map_err(stopped)??)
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
