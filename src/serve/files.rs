//! The page's own files, which are part of the binary.

use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

macro_rules! embedded {
    ($($folder:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $folder, "/", $name), include_str!(concat!("page/", $folder, "/", $name))),)*)*]
    };
}

const FILES: &[(&str, &str)] = embedded! {
    "components": "activity.js" "census.js" "charts.js" "dom.js" "filters.js" "map.js" "numbers.js" "results.js" "style.css"
        "table.js" "tiles.js" "viewport.js" "wording.js";
    "served": "api.js" "audit.js" "case.js" "census.js" "columns.js" "compare.js" "cost.js" "differences.js" "files.js"
        "home.js" "index.html" "key.js" "list.js" "main.js" "name.js" "others.js" "review.js" "sheet.js" "style.css" "tabs.js"
        "upload.js" "widgets.js";
};

pub async fn file(uri: Uri) -> Response {
    let wanted = if uri.path() == "/" { "/served/index.html" } else { uri.path() };
    let Some((path, text)) = FILES.iter().find(|(path, _)| *path == wanted) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    ([(CONTENT_TYPE, kind)], *text).into_response()
}
