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
            let (network, number) = (network(prefix)?, i128::from(number.to_integer()?));
            let from = if number < 0 { bits(network.broadcast()).wrapping_add(1) } else { bits(network.addr()) };
            Ok(Value::string(address_in(network, from.wrapping_add_signed(number))?.to_string()))
        }
        ("cidrsubnet", [prefix, extra_bits, number]) => {
            let network = network(prefix)?;
            let (length, size) = subnet_size(network, extra_bits)?;
            let offset = size.checked_mul(number.to_index()? as u128).ok_or(Error::Invalid)?;
            subnet(network, offset, length).map(Value::string)
        }
        ("cidrsubnets", [prefix, extra_bits @ ..]) => subnets(network(prefix)?, extra_bits),
        _ => Err(Error::Undecided),
    }
}

fn network(prefix: &Value) -> Result<IpNet, Error> {
    prefix.to_text()?.parse().map(|network: IpNet| network.trunc()).map_err(|_| Error::Invalid)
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
    let length = usize::from(network.prefix_len()).saturating_add(extra_bits.to_index()?);
    let host_bits = usize::from(network.max_prefix_len()).checked_sub(length).ok_or(Error::Invalid)?;
    Ok((length, 1u128.checked_shl(host_bits as u32).ok_or(Error::Undecided)?))
}

fn subnet(network: IpNet, offset: u128, length: usize) -> Result<String, Error> {
    let start = bits(network.addr()).checked_add(offset).ok_or(Error::Invalid)?;
    Ok(format!("{}/{length}", address_in(network, start)?))
}

fn subnets(network: IpNet, extra_bits: &[Value]) -> Outcome {
    let mut free = 0u128;
    let next = |extra_bits| {
        let (length, size) = subnet_size(network, extra_bits)?;
        let offset = free.checked_next_multiple_of(size).ok_or(Error::Invalid)?;
        free = offset.saturating_add(size);
        subnet(network, offset, length)
    };
    extra_bits.iter().map(next).collect::<Result<Vec<_>, _>>().map(string_list)
}
