//! Connects to Redis, or to the node of a Redis Cluster that holds the relays' keys.

use std::time::Duration;

use redis::{Client, Connection, ConnectionAddr, RedisResult, cmd};

const TIMEOUT: Duration = Duration::from_secs(1);
const PREFIX: &str = "tickloom:1";
/// In cluster mode a script's keys must share a slot. The braces put all ours into one.
const CLUSTER_PREFIX: &str = "{tickloom:1}";

/// Returns the connection, and what every key begins with there.
pub(super) fn open(client: &Client) -> RedisResult<(Connection, &'static str)> {
    let mut connection = connect(client)?;
    // These two have different slots, which only a cluster minds.
    let apart = ["run", "settling"].map(|name| format!("{PREFIX}:{name}"));
    match cmd("EXISTS").arg(&apart).exec(&mut connection) {
        Err(error) if error.code() == Some("CROSSSLOT") => {}
        answer => return answer.map(|()| (connection, PREFIX)),
    }
    let Err(error) = cmd("EXISTS").arg(format!("{CLUSTER_PREFIX}:run")).exec(&mut connection)
    else {
        return Ok((connection, CLUSTER_PREFIX));
    };
    let node = error.redirect_node().and_then(|(node, _slot)| node.rsplit_once(':'));
    let Some((host, Ok(port))) = node.map(|(host, port)| (host, port.parse())) else {
        return Err(error);
    };
    Ok((connect(&at_node(client, host, port)?)?, CLUSTER_PREFIX))
}

fn connect(client: &Client) -> RedisResult<Connection> {
    let connection = client.get_connection_with_timeout(TIMEOUT)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    connection.set_write_timeout(Some(TIMEOUT))?;
    Ok(connection)
}

/// The same credentials and TLS, for another node. One that names no host is on the same.
fn at_node(client: &Client, node_host: &str, node_port: u16) -> RedisResult<Client> {
    let info = client.get_connection_info().clone();
    let mut address = info.addr().clone();
    if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
        &mut address
    {
        *port = node_port;
        if !node_host.is_empty() {
            *host = node_host.trim_matches(['[', ']']).into();
        }
    }
    Client::open(info.set_addr(address))
}
