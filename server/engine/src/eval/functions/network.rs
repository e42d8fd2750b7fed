//! Functions on address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::{Outcome, string_list};
use crate::eval::{Error, Value};

pub(super) fn call(name: &str, arguments: &[Value]) -> Outcome {
    match (name, arguments) {
        ("cidrnetmask", [prefix]) => match network(prefix)? {
            IpNet::V4(network) => Ok(Value::string(network.netmask().to_string())),
            IpNet::V6(_) => Err(Error::Invalid),
        },
        ("cidrhost", [prefix, number]) => {
            let (network, number) = (network(prefix)?, whole(number)?);
            let from = if number < 0 { bits(network.broadcast()).wrapping_add(1) } else { bits(network.addr()) };
            Ok(Value::string(address_in(network, from.wrapping_add_signed(number))?.to_string()))
        }
        ("cidrsubnet", [prefix, extra_bits, number]) => {
            let network = network(prefix)?;
            let (length, size) = subnet_size(network, extra_bits)?;
            let offset =
                size.checked_mul(whole(number)?.try_into().map_err(|_| Error::Undecided)?).ok_or(Error::Invalid)?;
            subnet(network, offset, length).map(Value::string)
        }
        ("cidrsubnets", [prefix, extra_bits @ ..]) => subnets(network(prefix)?, extra_bits),
        _ => Err(Error::Undecided),
    }
}

fn whole(number: &Value) -> Result<i128, Error> {
    number.to_number()?.to_whole().ok_or(Error::Invalid)?.try_into().map_err(|_| Error::Undecided)
}

/// Leading zeros are allowed, and mean nothing.
fn network(prefix: &Value) -> Result<IpNet, Error> {
    let text = prefix.to_text()?;
    let (address, length) = text.split_once('/').ok_or(Error::Invalid)?;
    let decimal = |digits: &str| digits.parse::<u8>().ok().filter(|_| !digits.starts_with('+')).ok_or(Error::Invalid);
    let address = if address.contains(':') {
        // Go writes an IPv4 address that is mapped into IPv6 as the former, and takes groups of any length.
        let is_unusual = address.contains('.') || address.split(':').any(|group| group.len() > 4);
        let parsed = address.parse().map_err(|_| if is_unusual { Error::Undecided } else { Error::Invalid })?;
        Some(parsed).filter(|parsed: &Ipv6Addr| parsed.segments()[..5] != [0; 5]).ok_or(Error::Undecided)?.into()
    } else {
        let octets = address.split('.').map(decimal).collect::<Result<Vec<_>, _>>()?;
        IpAddr::from(<[u8; 4]>::try_from(octets).map_err(|_| Error::Invalid)?)
    };
    IpNet::new(address, decimal(length)?).map(|network| network.trunc()).map_err(|_| Error::Invalid)
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

fn address_in(network: IpNet, bits: u128) -> Result<IpAddr, Error> {
    let address = match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(bits.try_into().map_err(|_| Error::Invalid)?).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(bits).into(),
    };
    if network.contains(&address) { Ok(address) } else { Err(Error::Invalid) }
}

/// The prefix length of a subnet, and how many addresses it holds.
fn subnet_size(network: IpNet, extra_bits: &Value) -> Result<(usize, u128), Error> {
    let length = usize::from(network.prefix_len())
        .saturating_add(extra_bits.to_integer()?.try_into().map_err(|_| Error::Undecided)?);
    let host_bits = usize::from(network.max_prefix_len()).checked_sub(length).ok_or(Error::Invalid)?;
    Ok((length, 1u128.checked_shl(host_bits as u32).ok_or(Error::Undecided)?))
}

fn subnet(network: IpNet, offset: u128, length: usize) -> Result<String, Error> {
    let start = bits(network.addr()).checked_add(offset).ok_or(Error::Invalid)?;
    Ok(format!("{}/{length}", address_in(network, start)?))
}

fn subnets(network: IpNet, extra_bits: &[Value]) -> Outcome {
    // The real function loses its way at either end of all addresses.
    if network.addr().is_unspecified() || bits(network.broadcast()).count_ones() == u32::from(network.max_prefix_len())
    {
        return Err(Error::Undecided);
    }
    let mut free = 0u128;
    let next = |extra_bits: &Value| {
        match extra_bits.to_integer()? {
            ..1 => return Err(Error::Invalid),
            // Only some versions take more.
            33.. if network.addr().is_ipv6() => return Err(Error::Undecided),
            _ => {}
        }
        let (length, size) = subnet_size(network, extra_bits)?;
        let offset = free.checked_next_multiple_of(size).ok_or(Error::Invalid)?;
        free = offset.saturating_add(size);
        subnet(network, offset, length)
    };
    extra_bits.iter().map(next).collect::<Result<Vec<_>, _>>().map(string_list)
}
