import ipaddr from "ipaddr.js";
import { refusal } from "./findings.ts";
import { quoted } from "./wording.ts";

/** An IP address in its one spelling: dotted decimal for IPv4, also when mapped into IPv6; otherwise RFC 5952. */
export function readAddress(raw: string): string {
  const text = raw.trim().replace(/^\[(.*:.*)\]$/, "$1");
  return text.includes(":") ? readIpv6(text) : readIpv4(text);
}

function readIpv4(text: string): string {
  if (/^\d+(\.\d+){3}$/.test(text) && /(^|\.)0\d/.test(text)) {
    throw refusal(`${quoted(text)} has a leading zero, which some programs read as octal. Write it without.`);
  }
  if (ipaddr.IPv4.isValidFourPartDecimal(text)) return text;
  throw refusal(`${quoted(text)} is not an IP address. Write four numbers from 0 to 255, such as 192.0.2.4.`);
}

function readIpv6(text: string): string {
  if (text.includes("%")) {
    throw refusal(`${quoted(text)} has a zone, which means something on one machine only. Remove it from "%" on.`);
  }
  // The URL parser is the stricter one: ipaddr.js takes octal parts, and reads ::1.2.3.4 as ::ffff:1.2.3.4.
  const url = `https://[${text}]`;
  if (!/^[0-9a-f:.]+$/i.test(text) || !URL.canParse(url)) {
    throw refusal(`${quoted(text)} is not an IPv6 address. Write one such as 2001:db8::1.`);
  }
  const address = ipaddr.IPv6.parse(new URL(url).hostname.slice(1, -1));
  return address.isIPv4MappedAddress() ? address.toIPv4Address().toString() : address.toRFC5952String();
}
