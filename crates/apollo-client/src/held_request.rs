//! Sends a GET that the server holds open for long, on a connection of its own.
//!
//! hyper keeps about 30 KiB of buffers and queues for a connection. With a thousand mirrors, that would be half of the
//! controller's memory. A request that waits here has only its socket.

use std::time::Duration;

use http::{Request, StatusCode, header};
use httparse::Status;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    time::timeout,
};

use crate::error::{ErrorKind, REPLY_LIMIT};

pub(crate) async fn exchange(
    request: Request<String>,
    connect_timeout: Duration,
) -> Result<(StatusCode, Vec<u8>), ErrorKind> {
    let uri = request.uri();
    let (authority, path) = uri.authority().zip(uri.path_and_query()).ok_or(ErrorKind::NotSent)?;
    let mut head = format!("GET {path} HTTP/1.1\r\nhost: {authority}\r\nconnection: close\r\n");
    for (name, value) in request.headers() {
        head += &format!("{name}: {}\r\n", value.to_str().map_err(|_| ErrorKind::NotSent)?);
    }
    let connect = TcpStream::connect((authority.host(), authority.port_u16().unwrap_or(80)));
    let mut stream = timeout(connect_timeout, connect).await.ok().and_then(Result::ok).ok_or(ErrorKind::Unreachable)?;
    stream.write_all((head + "\r\n").as_bytes()).await.map_err(|_| ErrorKind::NoAnswer)?;

    let mut reply = Vec::new();
    stream.take(REPLY_LIMIT as u64 + 1).read_to_end(&mut reply).await.map_err(|_| ErrorKind::NoAnswer)?;
    if reply.len() > REPLY_LIMIT {
        return Err(ErrorKind::TooLarge);
    }
    parse(&reply).ok_or(ErrorKind::NoAnswer)
}

/// Returns `None` for a reply that is cut short or is not HTTP.
fn parse(reply: &[u8]) -> Option<(StatusCode, Vec<u8>)> {
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut head = httparse::Response::new(&mut headers);
    let Status::Complete(length) = head.parse(reply).ok()? else { return None };
    let (status, mut rest) = (StatusCode::from_u16(head.code?).ok()?, reply.get(length..)?);
    if status != StatusCode::OK || head.headers.iter().all(|it| header::TRANSFER_ENCODING != it.name) {
        return Some((status, rest.into()));
    }
    let mut body = Vec::new();
    loop {
        let Status::Complete((start, size)) = httparse::parse_chunk_size(rest).ok()? else { return None };
        if size == 0 {
            return Some((status, body));
        }
        let (chunk, after) = rest.get(start..)?.split_at_checked(size.try_into().ok()?)?;
        body.extend(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_read_with_a_length_or_in_chunks_and_one_that_is_cut_short_is_none() {
        let chunked =
            "HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n2\r\n[1\r\na\r\n,234567890\r\n1\r\n]\r\n0\r\n";
        for (reply, status, body) in [
            (chunked, 200, "[1,234567890]"),
            ("HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n[]", 200, "[]"),
            ("HTTP/1.1 304 \r\nTransfer-Encoding: chunked\r\n\r\n", 304, ""),
        ] {
            assert_eq!(parse(reply.as_bytes()), Some((StatusCode::from_u16(status).unwrap(), body.into())), "{reply}");
        }
        for length in 0..chunked.len() {
            assert_eq!(parse(&chunked.as_bytes()[..length]), None, "{length}");
        }
        assert_eq!(parse(chunked.replace("\na\r", "\nffffffffffffffff\r").as_bytes()), None);
    }
}
