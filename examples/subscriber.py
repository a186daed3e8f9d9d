import sys

import msgpack
import zmq

socket = zmq.Context().socket(zmq.SUB)
socket.connect(sys.argv[1] if len(sys.argv) > 1 else "tcp://127.0.0.1:5590")
socket.subscribe(b"step_completed.")
while True:
    _topic, body = socket.recv_multipart()
    event = msgpack.unpackb(body)
    print(f"{event['step']} took {event['end'] - event['start']:.1f} s", flush=True)
