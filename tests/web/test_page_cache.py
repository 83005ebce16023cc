import asyncio

from firststory.web.page_cache import AT_ONCE, PageCache


class Pages:
    """Each answer is the number of the request. Event pages wait to be let go."""

    def __init__(self):
        self.asked, self.free, self.crowd = 0, asyncio.Event(), PageCache(self.answer)

    async def answer(self, scope, receive, send):
        number = self.asked = self.asked + 1
        if scope["path"].startswith("/events"):
            await self.free.wait()
        await send({"number": number})

    async def ask(self, path, method="GET", cookie=b""):
        sent = asyncio.Queue()
        scope = {"type": "http", "method": method, "path": path, "query_string": b"", "headers": [(b"cookie", cookie)]}
        await self.crowd(scope, None, sent.put)
        return (await sent.get())["number"]

    async def ask_in_a_crowd(self, path, **options):
        self.free.clear()
        others = [asyncio.create_task(self.ask(f"/events/{number}")) for number in range(AT_ONCE)]
        asking = asyncio.create_task(self.ask(path, **options))
        await asyncio.sleep(0)
        self.free.set()
        return (await asyncio.gather(asking, *others))[0]


def test_a_page_is_reused_only_in_a_crowd_for_the_same_reader_and_until_a_change():
    async def visit():
        pages = Pages()
        assert await pages.ask("/") != (alone := await pages.ask("/"))
        await pages.ask("/api/stories", "POST")
        assert await pages.ask_in_a_crowd("/") == alone
        assert await pages.ask_in_a_crowd("/", cookie=b"another=reader") != alone
        await pages.ask("/api/corrections/merge", "POST")
        assert await pages.ask_in_a_crowd("/") != alone

    asyncio.run(visit())
