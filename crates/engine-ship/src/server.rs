use std::{
    fs,
    io::Write,
    net::Ipv4Addr,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow};
use tiny_http::Request;

/// Serves a folder, to this machine only.
pub struct Server {
    http: tiny_http::Server,
    folder: PathBuf,
}

impl Server {
    /// Port 0 is any free one.
    pub fn new(folder: &Path, port: u16) -> Result<Self> {
        let http = tiny_http::Server::http((Ipv4Addr::LOCALHOST, port));
        let http = http.map_err(|error| anyhow!("cannot listen on port {port}: {error}"))?;
        Ok(Self { http, folder: folder.canonicalize().with_context(|| format!("cannot serve {folder:?}"))? })
    }

    /// Where it is. It ends in a slash.
    pub fn url(&self) -> String {
        format!("http://{}/", self.http.server_addr())
    }

    /// Answers requests for ever.
    pub fn run(&self) {
        // An error is a browser that has gone away.
        self.http.incoming_requests().for_each(|request| _ = self.answer(request));
    }

    fn answer(&self, request: Request) -> std::io::Result<()> {
        let path = percent_encoding::percent_decode_str(request.url().split('?').next().unwrap_or_default());
        let path = self.folder.join(path.decode_utf8_lossy().trim_start_matches('/'));
        let path = if path.is_dir() { path.join("index.html") } else { path };
        let found = path.canonicalize().ok().filter(|path| path.starts_with(&self.folder));
        let (status, body) = found
            .and_then(|path| fs::read(path).ok())
            .map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
        let (kind, length) = (mime_guess::from_path(path).first_or_octet_stream(), body.len());
        // In a burst of connections, tiny_http leaves one waiting until another closes, and it drops this header.
        let head = format!(
            "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        let mut connection = request.into_writer();
        connection.write_all(&[head.as_bytes(), &body].concat())?;
        connection.flush()
    }
}
