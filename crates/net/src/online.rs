//! Passes datagrams between a client and its transport, and decides when to give up.

use std::io;
use std::time::Duration;

use tickloom::check::LinkProfile;
use tickloom::{Action, Client, Game};

use crate::RelayUrl;
use crate::clock::Clock;
use crate::transport::{Event, Failure, MAX_RECEIVED, Shaper, Transport};

/// How long a relay that has never answered is tried. One that has answered is tried for ever.
const FIRST_CONTACT: Duration = Duration::from_secs(10);

pub(crate) struct Online<G: Game> {
    pub(crate) client: Client<G>,
    url: RelayUrl,
    transport: Box<dyn Transport>,
    shaper: Option<Shaper>,
    contact: Contact,
}

/// Whether the relay at the present URL is known to exist.
enum Contact {
    NotTried,
    Trying { since: Duration, last_failure: Option<String> },
    Made,
}

impl<G: Game> Online<G> {
    pub(crate) fn new(client: Client<G>, url: RelayUrl, transport: Box<dyn Transport>) -> Self {
        Self { client, url, transport, shaper: None, contact: Contact::NotTried }
    }

    pub(crate) fn update(&mut self, clock: Clock) {
        self.receive(clock.now());
        self.client.update(|| clock.now());
        self.send(clock.now());
    }

    fn receive(&mut self, now: Duration) {
        for _ in 0..MAX_RECEIVED {
            let event = match &mut self.shaper {
                Some(shaper) => shaper.poll(now, &mut *self.transport),
                None => self.transport.poll(),
            };
            match event {
                Some(Event::Connected) => {
                    self.contact = Contact::Made;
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
        if let Contact::Trying { since, last_failure } = &mut self.contact
            && now >= *since + FIRST_CONTACT
        {
            let silence = "it does not answer; check the address, and that UDP is not blocked";
            let cause = last_failure.take().unwrap_or_else(|| silence.into());
            self.give_up(&cause);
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
                    Some(shaper) => shaper.send(now, datagram, &mut *self.transport),
                    None => self.transport.send(datagram),
                },
                Action::Connect { url } => match url.map(str::parse).transpose() {
                    Ok(redirect) => self.connect(now, redirect),
                    Err(error) => self.give_up(&format!("it sent this client on, but {error}")),
                },
                Action::Disconnect => self.transport.disconnect(),
                _ => {}
            }
        }
    }

    fn connect(&mut self, now: Duration, redirect: Option<RelayUrl>) {
        if let Some(url) = redirect.filter(|url| *url != self.url) {
            (self.url, self.contact) = (url, Contact::NotTried);
        }
        if matches!(self.contact, Contact::NotTried) {
            self.contact = Contact::Trying { since: now, last_failure: None };
        }
        if let Some(shaper) = &mut self.shaper {
            shaper.reconnect();
        }
        self.transport.connect(&self.url);
    }

    pub(crate) fn shape(&mut self, profile: &LinkProfile, seed: u64) {
        self.shaper.get_or_insert_with(|| Shaper::new(profile, seed)).set_profile(profile);
    }

    pub(crate) fn rebind(&mut self) -> io::Result<()> {
        self.transport.rebind()
    }

    pub(crate) fn shut_down(self) {
        self.transport.shut_down();
    }
}
