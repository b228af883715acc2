//! Passes datagrams between a client and its transport, and decides when to give up.

use std::io;
use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Action, Client, Game};

use crate::clock::Clock;
#[cfg(all(feature = "direct", not(target_family = "wasm")))]
use crate::direct::DirectLinks;
use crate::transport::{Event, Failure, Fallback, MAX_RECEIVED, Shaper, Shared, Transport};
use crate::{RelayUrl, TransportKind};

/// How long a relay that has never answered is tried. One that has answered is tried for ever.
const FIRST_CONTACT: Duration = Duration::from_secs(10);
/// The most of that time that one frame uses up, since nothing is tried while a tab is hidden.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

pub(crate) struct Online<G: Game> {
    pub(crate) client: Client<G>,
    url: RelayUrl,
    shared: Shared,
    transport: Fallback,
    /// It stands aside while the simulated link is under the transport.
    shaper: Option<Shaper>,
    contact: Contact,
    received_at: Duration,
    #[cfg(all(feature = "direct", not(target_family = "wasm")))]
    direct: Option<DirectLinks>,
}

/// Whether the relay at the present URL is known to exist.
enum Contact {
    NotTried,
    Trying { time: Duration, last_failure: Option<String> },
    Made,
}

impl<G: Game> Online<G> {
    pub(crate) fn new(
        client: Client<G>,
        url: RelayUrl,
        shared: Shared,
        transports: [Box<dyn Transport>; 2],
    ) -> Self {
        let mut transport = Fallback::new(transports);
        transport.force(url.transport);
        Self {
            client,
            url,
            shared,
            transport,
            shaper: None,
            contact: Contact::NotTried,
            received_at: Duration::ZERO,
            #[cfg(all(feature = "direct", not(target_family = "wasm")))]
            direct: None,
        }
    }

    pub(crate) fn update(&mut self, clock: Clock) {
        self.shared.note_update(&self.client);
        self.receive(clock.now());
        self.client.update(|| clock.now());
        // The game may have loaded its level in there. The relay has not been silent meanwhile.
        if clock.now() > self.received_at + LONGEST_FRAME {
            self.receive(clock.now());
        }
        self.send(clock.now());
    }

    fn receive(&mut self, now: Duration) {
        let frame = now.saturating_sub(std::mem::replace(&mut self.received_at, now));
        self.transport.set_time(now);
        for _ in 0..MAX_RECEIVED {
            let event = match &mut self.shaper {
                Some(shaper) if !self.transport.is_shaped() => {
                    shaper.poll(now, &mut self.transport)
                }
                _ => self.transport.poll(),
            };
            match event {
                Some(Event::Connected) => {
                    self.contact = Contact::Made;
                    if let Some(shaper) = &mut self.shaper {
                        shaper.reconnect();
                    }
                    self.client.handle_connected(now);
                }
                Some(Event::Datagram { arrival, bytes }) => {
                    self.client.handle_datagram(arrival, &bytes);
                }
                Some(Event::Disconnected) => self.client.handle_disconnected(now),
                Some(Event::AttemptFailed(failure)) => self.note_failure(failure),
                None => break,
            }
        }
        #[cfg(all(feature = "direct", not(target_family = "wasm")))]
        self.direct.iter_mut().for_each(|links| links.receive(&mut self.client, &self.url));
        if let Contact::Trying { time, last_failure } = &mut self.contact {
            *time += frame.min(LONGEST_FRAME);
            if *time >= FIRST_CONTACT {
                let cause = last_failure.take().unwrap_or_else(|| Failure::SILENCE.into());
                self.give_up(&cause);
            }
        }
    }

    fn note_failure(&mut self, failure: Failure) {
        match &mut self.contact {
            Contact::Trying { .. } if failure.is_mismatch => self.give_up(&failure.cause),
            Contact::Trying { last_failure, .. } => *last_failure = Some(failure.cause),
            Contact::NotTried | Contact::Made => {}
        }
    }

    fn give_up(&mut self, cause: &str) {
        self.contact = Contact::NotTried;
        let message = format!("cannot reach the relay at {}: {cause}", self.url);
        self.client.handle_transport_failure(message);
    }

    fn send(&mut self, now: Duration) {
        while let Some(action) = self.client.poll(now) {
            match action {
                Action::Send(datagram) => match &mut self.shaper {
                    Some(shaper) if !self.transport.is_shaped() => {
                        shaper.send(now, datagram, &mut self.transport)
                    }
                    _ => self.transport.send(datagram),
                },
                Action::Connect { url, .. } => match url.map(str::parse).transpose() {
                    Ok(redirect) => self.connect(redirect),
                    Err(error) => self.give_up(&format!("it sent this client on, but {error}")),
                },
                Action::Disconnect => self.transport.disconnect(),
                #[cfg(all(feature = "direct", not(target_family = "wasm")))]
                action => {
                    self.direct.iter_mut().for_each(|links| links.carry_out(&action, &self.url))
                }
                #[cfg(not(all(feature = "direct", not(target_family = "wasm"))))]
                _ => {}
            }
        }
    }

    #[cfg(all(feature = "direct", not(target_family = "wasm")))]
    pub(crate) fn allow_direct_links(&mut self, is_allowed: bool) -> io::Result<()> {
        if is_allowed != self.direct.is_some() {
            self.direct = is_allowed.then(|| DirectLinks::new(self.shared.clock)).transpose()?;
            self.client.set_direct(is_allowed);
        }
        Ok(())
    }

    fn connect(&mut self, redirect: Option<RelayUrl>) {
        if let Some(url) = redirect.filter(|url| *url != self.url) {
            (self.url, self.contact) = (url, Contact::NotTried);
        }
        if matches!(self.contact, Contact::NotTried) {
            self.contact = Contact::Trying { time: Duration::ZERO, last_failure: None };
        }
        if let Some(shaper) = &mut self.shaper {
            shaper.reconnect();
        }
        self.transport.connect(&self.url);
    }

    pub(crate) fn keep_trying(&mut self) {
        self.contact = Contact::Made;
    }

    pub(crate) fn shape(&mut self, profile: &LinkProfile, seed: u64) {
        self.shaper.get_or_insert_with(|| Shaper::new(profile, seed)).set_profile(profile);
        if self.transport.is_quic_shaped() {
            self.transport.shape_packets(profile, seed);
        }
    }

    pub(crate) fn shape_packets(&mut self, profile: &LinkProfile, seed: u64) {
        self.shape(profile, seed);
        self.transport.shape_packets(profile, seed);
    }

    pub(crate) fn transport(&self) -> Option<TransportKind> {
        self.transport.kind()
    }

    pub(crate) fn force_transport(&mut self, now: Duration, kind: Option<TransportKind>) {
        if self.transport.force(kind) {
            if let Some(shaper) = &mut self.shaper {
                shaper.reconnect();
            }
            self.client.handle_disconnected(now);
        }
    }

    pub(crate) fn rebind(&mut self) -> io::Result<()> {
        self.transport.rebind()
    }

    pub(crate) fn shut_down(self) {
        Box::new(self.transport).shut_down();
    }
}
