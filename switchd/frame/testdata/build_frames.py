"""Builds RoCEv2 and PFC frames with scapy, as an oracle for the codec.

Reads a JSON list of frames in the fields of frame.Frame, and prints one line of
hex for each. With the argument "foreign", prints frames that no device sends. With
"hosts", prints a host's packet of every opcode, each followed by itself marked.
"""

import ipaddress
import json
import struct
import sys
import zlib

from scapy.contrib.mac_control import MACControlClassBasedFlowControl
from scapy.contrib.roce import AETH, BTH, CNPPadding
from scapy.layers.inet import IP, UDP, IPOption_NOP
from scapy.layers.inet6 import IPv6
from scapy.layers.l2 import Dot1Q, Ether

KIND_PFC = 2
ECT, CE, ACK_REQUEST, FECN, BECN, TAGGED = 1, 2, 4, 8, 16, 32


def mac(node):
    return (b"\x02\x00" + struct.pack("!I", node)).hex(":")


def address(node):
    return str(ipaddress.ip_address("10.0.0.1") + node)


def extensions(f):
    opcode, arg = f["Opcode"], f["Arg"]
    if opcode in (0x06, 0x0A, 0x0C):
        return struct.pack("!QII", 0, 0, arg)
    if opcode == 0x0B:
        return struct.pack("!QIII", 0, 0, f["Payload"], arg)
    if opcode in (0x03, 0x05, 0x09):
        return struct.pack("!I", arg)
    if opcode in (0x0D, 0x0F, 0x10, 0x11):
        return bytes(AETH(syndrome=arg >> 24, msn=arg & 0xFFFFFF))
    return bytes(CNPPadding()) if opcode == 0x81 else b""


def roce(f):
    flags, pad = f["Flags"], -f["Payload"] % 4
    dscp = [0, 8, 16, 26, 32, 40, 48, 56][f["Priority"]]
    ecn = 3 if flags & CE else 2 if flags & ECT else 0
    ethernet = Ether(src=mac(f["Src"]), dst=mac(f["Dst"]))
    if flags & TAGGED:
        ethernet /= Dot1Q(prio=f["Priority"], vlan=1)
    packet = (
        ethernet
        / IP(src=address(f["Src"]), dst=address(f["Dst"]), tos=dscp << 2 | ecn, id=0, flags="DF", ttl=64)
        / UDP(sport=f["SrcPort"], dport=4791, chksum=0)
        / BTH(opcode=f["Opcode"], padcount=pad, dqpn=f["QP"], psn=f["PSN"],
              ackreq=bool(flags & ACK_REQUEST), fecn=bool(flags & FECN), becn=bool(flags & BECN))
        / (extensions(f) + bytes(f["Payload"] + pad))
    )
    # A tag is added to a frame that has its padding already.
    return bytes(packet).ljust(64 if flags & TAGGED else 60, b"\0")


def pfc(f):
    fields = {}
    for priority in range(8):
        if f["Opcode"] >> priority & 1:
            fields[f"c{priority}_enabled"] = 1
            fields[f"c{priority}_pause_time"] = f["Arg"]
    return Ether(src=mac(f["Src"]), dst="01:80:c2:00:00:01") / MACControlClassBasedFlowControl(**fields)


def foreign():
    """An unreliable-connection SEND of "hello": plain, with IP options, and over IPv6."""
    ethernet = Ether(src="0c:00:00:00:00:01", dst="0c:00:00:00:00:02")

    def transport(checksum=None, **bth):
        header = BTH(opcode=0x24, solicited=1, padcount=3, pkey=0x8001, dqpn=0x123456, psn=0xABCDEF, **bth)
        return UDP(sport=50000, dport=4791, chksum=checksum) / header / b"hello\0\0\0"

    for options in ([], [IPOption_NOP()] * 4):
        ip = IP(src="192.0.2.1", dst="192.0.2.2", tos=0x69, id=77, ttl=3, options=options)
        yield ethernet / ip / transport(becn=1)

    # Older scapy has no ICRC for IPv6, so it builds the masked packet and zlib sums it.
    ends = {"src": "2001:db8::1", "dst": "2001:db8::2"}
    masked = IPv6(tc=0xFF, fl=0xFFFFF, hlim=0xFF, **ends) / transport(0xFFFF, fecn=1, becn=1, resv6=63, icrc=0)
    icrc = zlib.crc32(b"\xff" * 8 + bytes(masked)[:-4])
    packet = ethernet / IPv6(tc=0x69, fl=5, hlim=3, **ends) / transport(0, becn=1, icrc=0)
    yield bytes(packet)[:-4] + struct.pack("<I", icrc)


def hosts():
    """From host 1 to host 4. The opcode is also the traffic class, and odd ones have a UDP checksum."""
    for opcode in range(256):
        for marked in (False, True):
            ecn = 3 if marked and opcode & 3 else opcode & 3
            yield (
                Ether(src="0c:00:00:00:00:01", dst="0c:00:00:00:00:02")
                / IP(src=address(1), dst=address(4), tos=opcode & ~3 | ecn, id=opcode, options=[IPOption_NOP()] * (opcode % 3 * 4))
                / UDP(sport=50000 + opcode, dport=4791, chksum=None if opcode & 1 else 0)
                / BTH(opcode=opcode, dqpn=17, psn=opcode, fecn=marked)
                / bytes(range(64))
            )


def main():
    if sys.argv[1:] == ["foreign"]:
        frames = foreign()
    elif sys.argv[1:] == ["hosts"]:
        frames = hosts()
    else:
        frames = (pfc(f) if f["Kind"] == KIND_PFC else roce(f) for f in json.load(sys.stdin))
    for frame in frames:
        print(bytes(frame).ljust(60, b"\0").hex())


main()
