"""Events over ZeroMQ. Importing this needs only pyzmq and msgpack."""

from stepwatch.protocols.wire.endpoints import DEFAULT_ENDPOINT
from stepwatch.protocols.wire.publisher import Publisher
from stepwatch.protocols.wire.subscriber import subscribe

__all__ = ["DEFAULT_ENDPOINT", "Publisher", "subscribe"]
