//! Gives each shard a UDP socket of its own, all on one port.

use std::io;
use std::net::UdpSocket;

/// Returns `first` and further sockets on its address, up to `count` in all. Linux sends all the
/// packets from one address and port to the same one of them.
#[cfg(target_os = "linux")]
pub(super) fn spread(first: UdpSocket, count: usize) -> io::Result<Vec<UdpSocket>> {
    use socket2::{Domain, SockRef, Socket, Type};

    // The first was bound without this option, so a port that another program has is still refused.
    SockRef::from(&first).set_reuse_port(count > 1)?;
    let address = first.local_addr()?;
    let another = |_| {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        socket.set_reuse_port(true)?;
        socket.bind(&address.into()).map(|()| socket.into())
    };
    let others = (1..count).map(another);
    std::iter::once(Ok(first)).chain(others).collect()
}

/// Other systems give every packet to one socket, however many share the port.
#[cfg(not(target_os = "linux"))]
pub(super) fn spread(first: UdpSocket, _count: usize) -> io::Result<Vec<UdpSocket>> {
    Ok(vec![first])
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn every_socket_gets_some_of_the_clients() {
        let bind = || UdpSocket::bind("127.0.0.1:0").unwrap();
        let sockets = spread(bind(), 4).unwrap();
        let address = sockets[0].local_addr().unwrap();
        // One of four is left out once in 10^12 runs.
        let clients: Vec<_> = (0..100).map(|_| bind()).collect();
        clients.iter().for_each(|client| _ = client.send_to(b"hello", address).unwrap());

        assert_eq!(sockets.len(), 4);
        for socket in sockets {
            socket.set_read_timeout(Some(Duration::from_secs(40))).unwrap();
            assert_eq!(socket.recv(&mut [0; 8]).unwrap(), 5);
        }
    }
}
