"""An RTSP camera with sound, at /live for admin:s3cr@t/x. It prints its port. A process of its own can be killed."""

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "( audiotestsrc is-live=true ! alawenc ! rtppcmapay name=pay0 "
    "videotestsrc is-live=true pattern=red ! video/x-raw,format=I420,width=160,height=120,framerate=20/1 "
    "! x264enc tune=zerolatency speed-preset=ultrafast key-int-max=5 ! rtph264pay name=pay1 pt=96 )"
)
role = "viewer,media.factory.access=true,media.factory.construct=true"
factory.add_role_from_structure(Gst.Structure.new_from_string(role))
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic("admin", "s3cr@t/x"), token)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service="0")
server.set_auth(auth)
server.get_mount_points().add_factory("/live", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
