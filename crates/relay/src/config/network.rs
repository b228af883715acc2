//! A range of addresses, as an operator writes it.

use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;

use crate::Error;

/// An address such as `10.0.0.7`, or a range such as `10.0.0.0/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Network(IpNet);

impl Network {
    pub(crate) fn contains(self, address: IpAddr) -> bool {
        self.0.contains(&address.to_canonical())
    }
}

impl FromStr for Network {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let single = |_| text.trim().parse().map(|it: IpAddr| it.to_canonical().into());
        text.trim().parse().or_else(single).map(Self).map_err(|_| {
            Error::Config(format!("{text:?} is no address like 10.0.0.7 or range like 10.0.0.0/8"))
        })
    }
}
