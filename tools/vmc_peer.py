#!/usr/bin/env python3
"""The other end of inhabit's VMC stream, on loopback, through python-osc.

It prints the port that it listens on, and then each frame that it receives as a line of JSON. After each frame it
answers with the trackers, bones, gaze and face weights that it was given.
"""

import argparse
import json

from pythonosc.dispatcher import Dispatcher
from pythonosc.osc_server import BlockingOSCUDPServer
from pythonosc.udp_client import SimpleUDPClient

LOOPBACK = "127.0.0.1"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--listen", type=int, default=39539, metavar="PORT", help="0 takes any that is free")
    parser.add_argument("--answer", type=int, default=39540, metavar="PORT")
    parser.add_argument("--tracker", nargs=4, action="append", default=[], metavar=("SERIAL", "X", "Y", "Z"))
    parser.add_argument("--weight", nargs=2, action="append", default=[], metavar=("NAME", "WEIGHT"))
    parser.add_argument("--bone", nargs=5, action="append", default=[], metavar=("NAME", "QX", "QY", "QZ", "QW"))
    parser.add_argument("--look", nargs=3, type=float, metavar=("X", "Y", "Z"), help="a point, relative to the head")
    args = parser.parse_args()

    client = SimpleUDPClient(LOOPBACK, args.answer)
    frame: list[list[object]] = []

    def answer() -> None:
        for serial, *position in args.tracker:
            client.send_message("/VMC/Ext/Tra/Pos", [serial, *map(float, position), 0.0, 0.0, 0.0, 1.0])
        for name, *rotation in args.bone:
            client.send_message("/VMC/Ext/Bone/Pos", [name, 0.0, 0.0, 0.0, *map(float, rotation)])
        if args.look:
            client.send_message("/VMC/Ext/Set/Eye", [1, *args.look])
        for name, weight in args.weight:
            client.send_message("/VMC/Ext/Blend/Val", [name, float(weight)])
        client.send_message("/VMC/Ext/Blend/Apply", [])

    def hear(address: str, *arguments: object) -> None:
        frame.append([address, *arguments])
        if address == "/VMC/Ext/Blend/Apply":
            print(json.dumps(frame), flush=True)
            frame.clear()
            answer()

    dispatcher = Dispatcher()
    dispatcher.set_default_handler(hear)
    server = BlockingOSCUDPServer((LOOPBACK, args.listen), dispatcher)
    print(server.server_address[1], flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
