import os
import socket

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from firststory.monitor import Monitor
from firststory.monitor.feeds import discovery
from firststory.monitor.feeds.fetcher import Failed
from firststory.monitor.pipeline import PollReport

EXAMPLES = int(os.environ.get("FIRSTSTORY_FUZZ_EXAMPLES", 10))


class Offline(Monitor):
    """The fuzzer makes addresses up, so nothing may be fetched or sent."""

    def poll(self, *_, **__):
        return PollReport()

    def deliver(self):
        return 0


@pytest.fixture
def api(start, monkeypatch):
    look_up = socket.getaddrinfo

    def only_the_server(host, port, *rest, **options):
        assert (host, port) == ("127.0.0.1", server.port)
        return look_up(host, port, *rest, **options)

    monkeypatch.setattr(discovery, "find", lambda url: Failed("it was not fetched"))
    server = start(kind=Offline)
    monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
    schema = schemathesis.openapi.from_dict(server.client.get("/openapi.json").json())
    schema.config.update(base_url=server.url)
    return schema


def test_no_request_causes_a_server_error_or_an_undocumented_answer(api):
    # The stream never ends, and a test message would go to a made-up address. Both have tests of their own.
    left_out = ["/api/stream", "/api/watches/{watch}/test", "/api/watches/{watch}/addresses/{address}/test"]
    left_out += ["/api/schedule/test", "/api/schedule/addresses/{address}/test"]
    operations = [found.ok() for found in api.exclude(path=left_out).get_all_operations()]
    assert len(operations) > 40
    for operation in sorted(operations, key=lambda operation: operation.method != "get"):
        fuzz(operation)


def fuzz(operation):
    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(operation.as_strategy() | operation.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE))
    def check(case):
        case.call_and_validate(checks=[not_a_server_error, response_schema_conformance])

    check()
