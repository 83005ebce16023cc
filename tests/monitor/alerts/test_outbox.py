import pytest

from firststory.monitor.alerts import outbox

WORDS = [f"{letter * 3}gate" for letter in "bcdfghjklmnp"]


def queue(monitor, server, words):
    monitor.watches.add(source="news.example", notify=server.notify)
    monitor.post([{"title": word, "source": "news.example"} for word in words])
    assert monitor.status().pending_alerts == len(words)


def run_for(monitor, clock, minutes):
    for _ in range(2 * minutes):
        monitor.deliver()
        clock.now += 30


def received(server):
    return [message["title"] for message in server.messages]


@pytest.mark.parametrize("status", [400, 413, 422, 403, 500])
def test_an_alert_that_fails_does_not_hold_up_the_others(monitor, server, status):
    server.status_for = lambda message: status if message["title"] == WORDS[0] else 200
    queue(monitor, server, WORDS[:3])
    assert (monitor.deliver(), received(server)) == (2, WORDS[1:3])


@pytest.mark.parametrize("status", [400, 500])
def test_a_run_of_failing_alerts_does_not_hide_a_good_one(monitor, server, clock, status):
    server.status_for = lambda message: 200 if message["title"] == WORDS[-1] else status
    queue(monitor, server, WORDS)
    run_for(monitor, clock, 2)
    assert received(server) == WORDS[-1:]


def test_a_rejected_alert_is_given_up_and_shown_and_can_be_sent_again(monitor, server):
    server.status_for = lambda message: 400
    queue(monitor, server, WORDS[:1])
    assert [len(monitor.poll().rejected) for _ in range(5)] == [0, 0, 1, 0, 0]
    [alert], status = monitor.alerts(), monitor.status()
    assert (alert.pending, alert.rejected, alert.attempts, alert.error[-8:]) == (0, 1, 3, "HTTP 400")
    assert (status.pending_alerts, status.rejected_alerts) == (0, 1)
    server.status_for = lambda message: 200
    monitor.retry()
    assert monitor.deliver() == 1


def test_an_alert_that_keeps_failing_while_others_get_through_is_given_up(monitor, server, clock):
    server.status_for = lambda message: 500 if message["title"] == WORDS[0] else 200
    queue(monitor, server, WORDS[:1])
    for word in WORDS[1 : outbox.MOST_OVERTAKEN + 2]:
        monitor.post({"title": word, "source": "news.example"})
        assert monitor.deliver() == 1
        clock.now += outbox.LONGEST_RETRY
    assert monitor.status().rejected_alerts == 1


@pytest.mark.parametrize(("status", "tries"), [(503, 7), (404, 7), (500, 8), (400, 16)])
def test_an_address_that_is_down_is_tried_seldom_whatever_its_queue(monitor, server, clock, status, tries):
    server.status_for = lambda message: status
    queue(monitor, server, WORDS)
    for at in range(6):
        run_for(monitor, clock, 10)
        monitor.post({"title": WORDS[at][::-1], "source": "news.example"})
    assert len(server.posted) == tries
    server.status_for = lambda message: 200
    clock.now += outbox.LONGEST_RETRY
    monitor.deliver()
    assert len(server.messages) + monitor.status().rejected_alerts == len(monitor.alerts()) == 18
    assert len(server.messages) == 18 or status == 400
