"""An RTSP camera with the paths in STREAMS, for admin:s3cr@t/x. It prints its port. As a process, it can be killed."""

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

VIDEO = (
    "videotestsrc is-live=true pattern=red ! video/x-raw,format=I420,width=160,height=120,framerate=20/1 "
    "! x264enc tune=zerolatency speed-preset=ultrafast key-int-max=5 ! rtph264pay pt=96"
)
TONE = "audiotestsrc is-live=true ! alawenc ! rtppcmapay"
STREAMS = {
    "/live": f"{TONE} name=pay0 {VIDEO} name=pay1",
    "/silent": f"{VIDEO} name=pay0",
}

Gst.init(None)
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic("admin", "s3cr@t/x"), token)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.set_auth(auth)
role = "viewer,media.factory.access=true,media.factory.construct=true"
for path, streams in STREAMS.items():
    factory = GstRtspServer.RTSPMediaFactory()
    factory.set_launch(f"( {streams} )")
    factory.add_role_from_structure(Gst.Structure.new_from_string(role))
    server.get_mount_points().add_factory(path, factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
