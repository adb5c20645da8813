//! Requests to an API server. They go through curl, which starts ten times faster than kubectl.

use std::path::Path;

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use tempfile::TempDir;

use crate::support::files;
use crate::support::tools::tool;

pub struct Request {
    pub method: &'static str,
    /// From the server's root, with its query.
    pub path: String,
    pub header: &'static str,
    pub body: Option<Value>,
}

impl Request {
    pub fn new(method: &'static str, path: impl Into<String>) -> Self {
        Self { method, path: path.into(), header: "Accept: application/json", body: None }
    }

    pub fn patch(path: String, header: &'static str, body: &Value) -> Self {
        Self { method: "PATCH", path, header, body: Some(body.clone()) }
    }
}

pub struct Response {
    code: u16,
    body: Value,
}

impl Response {
    /// The object, or the server's message.
    pub fn object(self) -> Result<Value> {
        match self.code {
            200..300 => Ok(self.body),
            code => Err(anyhow!("{code}: {}", self.body["message"].as_str().unwrap_or_default())),
        }
    }

    /// As `object`, with `None` for "not found".
    pub fn found(self) -> Result<Option<Value>> {
        if self.code == 404 { Ok(None) } else { self.object().map(Some) }
    }
}

pub struct Http {
    url: String,
    /// Lines of a curl config, for every request.
    options: String,
    credentials: TempDir,
}

impl Http {
    /// `cluster` and `user` are those of a kubeconfig that has everything inline.
    pub fn new(cluster: &Value, user: &Value, folder: &Path) -> Result<Self> {
        let url = cluster["server"].as_str().unwrap_or_default().to_owned();
        // With curl's own user agent, the server would indent every answer.
        let options = "noproxy = *\nuser-agent = test\n".to_owned();
        let mut http = Self { url, options, credentials: TempDir::new_in(folder)? };
        for (option, data) in [
            ("cacert", &cluster["certificate-authority-data"]),
            ("cert", &user["client-certificate-data"]),
            ("key", &user["client-key-data"]),
        ] {
            if let Some(data) = data.as_str() {
                let file = http.credentials.path().join(option);
                files::write(&file, BASE64_STANDARD.decode(data)?);
                http.options += &format!("{option} = {file:?}\n");
            }
        }
        if let Some(token) = user["token"].as_str() {
            http.add_header(&format!("Authorization: Bearer {token}"));
        }
        Ok(http)
    }

    pub fn add_header(&mut self, header: &str) {
        self.options += &format!("header = {header:?}\n");
    }

    /// Sends the requests in order, over one connection.
    pub fn send(&self, requests: &[Request]) -> Result<Vec<Response>> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let scratch = TempDir::new_in(self.credentials.path())?;
        let file =
            |position: usize, ending: &str| scratch.path().join(format!("{position}.{ending}"));
        let mut transfers = Vec::new();
        for (position, Request { method, path, header, body }) in requests.iter().enumerate() {
            let mut transfer = format!(
                "{}url = \"{}/{path}\"\nrequest = {method}\nheader = {header:?}\noutput = {:?}\n",
                self.options,
                self.url,
                file(position, "response"),
            );
            // A server answers 429 or 503 for a moment after it has started, or a CRD has arrived.
            transfer += "retry = 5\nwrite-out = \"%{http_code}\\n\"\n";
            if let Some(body) = body {
                files::write(&file(position, "request"), body.to_string());
                transfer += &format!("upload-file = {:?}\n", file(position, "request"));
            }
            transfers.push(transfer);
        }
        let curl = tool("curl").args(["--silent", "--show-error", "--fail-early", "--config", "-"]);
        let codes = curl.stdin(transfers.join("next\n")).try_stdout()?;
        let response = |(position, code): (usize, &str)| {
            let body = serde_json::from_str(&files::read(&file(position, "response")));
            Ok(Response { code: code.parse()?, body: body.unwrap_or_default() })
        };
        codes.lines().enumerate().map(response).collect()
    }
}
