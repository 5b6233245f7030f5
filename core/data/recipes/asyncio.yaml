helpers:
  event_loop: |
    @contextlib.contextmanager
    def event_loop():
        """Give the code a current event loop of its own."""
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        try:
            yield loop
        finally:
            asyncio.set_event_loop(None)
            loop.close()
  settled: |
    def settled(awaitable):
        loop = asyncio.get_event_loop()
        return loop.run_until_complete(asyncio.wait_for(awaitable, 0.05))

# Otherwise a case that needs a current loop would find one only until the first asyncio.run.
once:
  - asyncio.set_event_loop(None)

modes:
  - "with event_loop(): pass"

actions:
  Future: [settled($self), $self.cancel()]

views:
  Future: [[$self.done()], [$self.result()]]
