"""What lecture mode changes in Voilà."""

import tracemalloc

from voila.tornado import kernel_websocket_handler as handlers

from teachkit.launch.lecture import _adjust_voila


def test_a_frame_for_a_dropped_page_takes_no_memory(monkeypatch):
    sent = []
    monkeypatch.setattr(handlers.WebsocketHandler, "write_message", lambda _, frame, binary: sent.append(frame))
    monkeypatch.setattr(handlers, "read_header_from_binary_message", handlers.read_header_from_binary_message)
    _adjust_voila()
    frame = (1_000_000).to_bytes(8, "little")  # misread as a count of parts; a real frame's is far larger
    tracemalloc.start()
    try:
        object.__new__(handlers.VoilaKernelWebsocketHandler).write_message(frame, binary=True)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sent == [frame]
    assert peak < 100_000
