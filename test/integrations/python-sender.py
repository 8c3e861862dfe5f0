"""Sends each argument after the port with python-hl7's MLLP client, and prints each MSA-1."""

import sys

import hl7
from hl7.client import MLLPClient

with MLLPClient("127.0.0.1", int(sys.argv[1])) as client:
    for text in sys.argv[2:]:
        reply = client.send_message(hl7.parse(text))
        print(hl7.parse(reply.strip(b"\x0b\x1c\r").decode()).segment("MSA")[1])
