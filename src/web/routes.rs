//! What the server answers, and at which paths.

use std::sync::Arc;
use std::time::Instant;

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::address::{Address, Id, RunView};
use super::control::Order;
use super::page::without_secrets;
use super::{Site, assets, control, guard, watch};
use crate::app::view::overview;
use crate::domain::{Error, Result};
use crate::store::Summary;

/// Far more than anyone types as a message.
const MAX_BODY_BYTES: usize = 64 << 10;

type Shared = State<Arc<Site>>;

pub fn router(site: Arc<Site>) -> Router {
    let data = Router::new()
        .route("/runs", get(list_runs))
        .route("/runs/{id}/control", post(steer))
        .route("/races/{id}/cancel", post(cancel_race))
        .route("/notices", get(list_notices))
        .route("/pages", get(stream_page))
        .route("/pages/{*address}", get(stream_page))
        .fallback(StatusCode::NOT_FOUND)
        .layer(from_fn_with_state(site.clone(), guard::only_with_the_token));
    Router::new()
        .nest("/api", data)
        .route("/token", post(redeem_code))
        .route("/assets/{name}", get(asset))
        // Every page has the same frame. Its script asks for what belongs inside.
        .fallback(get(Html(assets::FRAME)))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn(guard::only_from_our_own_page))
        .with_state(site)
}

async fn asset(Path(name): Path<String>) -> Response {
    match assets::named(&name) {
        Some(asset) => ([(CONTENT_TYPE, asset.content_type)], asset.text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

#[derive(Deserialize)]
struct Redemption {
    code: String,
}

async fn redeem_code(State(site): Shared, Json(body): Json<Redemption>) -> Response {
    match site.access.redeem(&body.code, Instant::now()) {
        Some(token) => Json(json!({"token": token})).into_response(),
        None => (StatusCode::UNAUTHORIZED, "that code is used up").into_response(),
    }
}

/// The same as `runs --json`.
async fn list_runs(State(site): Shared) -> Result<Json<Vec<Summary>>, Refusal> {
    on_a_thread(move || {
        let mut board = site.library.board();
        board.check_all();
        let runs = board.inner.runs();
        Ok(Json(runs.iter().map(|run| run.summary.clone()).collect()))
    })
    .await
}

async fn list_notices(State(site): Shared) -> Result<Json<Vec<Value>>, Refusal> {
    on_a_thread(move || {
        let mut board = site.library.board();
        board.poll();
        let as_json = |notice: overview::Notice| {
            json!({
                "key": notice.key,
                "title": notice.title,
                "body": without_secrets(&notice.goal),
                "address": RunView::LATEST.address_in(&notice.run),
            })
        };
        let notices = overview::notices(&board.inner.runs());
        Ok(Json(notices.into_iter().map(as_json).collect()))
    })
    .await
}

async fn steer(
    State(site): Shared,
    Path(id): Path<String>,
    Json(order): Json<Order>,
) -> Result<&'static str, Refusal> {
    on_a_thread(move || control::obey(&site.library, &Id::new(&id)?, order)).await
}

/// It has nothing to say in its body, which like that of any change has to be JSON.
async fn cancel_race(
    State(site): Shared,
    Path(id): Path<String>,
    Json(IgnoredAny): Json<IgnoredAny>,
) -> Result<&'static str, Refusal> {
    on_a_thread(move || control::cancel_race(&site.library, &Id::new(&id)?)).await
}

/// A line of JSON with the page at this address, and another each time that it differs.
async fn stream_page(State(site): Shared, uri: Uri) -> Result<Response, Refusal> {
    let Ok(room) = Arc::clone(&site.room_for_pages).try_acquire_owned() else {
        return Ok((StatusCode::TOO_MANY_REQUESTS, "too many pages are open").into_response());
    };
    let path = uri.path().strip_prefix("/pages").unwrap_or_default();
    let address = Address::parse(path, uri.query().unwrap_or_default());
    let mut versions = watch::start(site, address, room)?;

    let lines = futures_util::stream::poll_fn(move |context| versions.poll_recv(context));
    let lines = futures_util::StreamExt::map(lines, Ok::<_, Error>);
    let content_type = [(CONTENT_TYPE, "application/x-ndjson")];
    Ok((content_type, Body::from_stream(lines)).into_response())
}

/// Reading journals takes time, in which the other requests go on.
async fn on_a_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T, Refusal> {
    let done = tokio::task::spawn_blocking(work).await;
    Ok(done.map_err(Error::failed)??)
}

/// An error of ours, as plain text.
struct Refusal(Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = if self.0.is_bad_input() {
            StatusCode::BAD_REQUEST
        } else {
            StatusCode::INTERNAL_SERVER_ERROR
        };
        (status, self.0.to_string()).into_response()
    }
}
