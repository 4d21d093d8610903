//! A scripted HTTP server on loopback.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct Request {
    /// With its query.
    pub path: String,
    /// By lower-case name.
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

impl Request {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub struct Reply {
    head: String,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            head: format!("HTTP/1.1 {status} Scripted\r\nConnection: close\r\n"),
            body: body.to_string().into(),
        }
    }

    pub fn file(body: Vec<u8>) -> Self {
        Self {
            body,
            ..Self::new(200, "")
        }
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self {
            head: format!("{}{name}: {value}\r\n", self.head),
            ..self
        }
    }
}

/// It serves until the test process ends.
pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                std::thread::spawn(move || {
                    let request = read(&stream)?;
                    requests.lock().unwrap().push(request.clone());
                    let Reply { head, body } = answer(&request);
                    write!(stream, "{head}Content-Length: {}\r\n\r\n", body.len()).ok()?;
                    stream.write_all(&body).ok()
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| {
        line.split_once(':')
            .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
    };
    let headers: BTreeMap<String, String> = lines.filter_map(header).collect();
    let mut body = vec![
        0;
        headers
            .get("content-length")
            .map_or(Some(0), |length| length.parse().ok())?
    ];
    reader.read_exact(&mut body).ok()?;
    Some(Request {
        path,
        headers,
        body: String::from_utf8(body).ok()?,
    })
}
