"""`tolk serve`, with LibreTranslate's client from PyPI and with plain HTTP."""

import contextlib
import http.client
import json
import select
import signal
import socket
import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from urllib.parse import urlencode

import pytest
from conftest import SAMPLE, call, listening, refusal, sample_lines, translate
from libretranslatepy import LibreTranslateAPI
from playwright.sync_api import expect

LINES = sample_lines("test.en")
PAIR = {"source": "en", "target": "de"}
SLOWLY = [
    "decoding.min_output_tokens=250",
    "decoding.max_output_tokens=250",
    "--batch-size=4",
    "--threads=1",
]


def send(address, body=None, path="/translate", kind="application/json"):
    connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=120)
    body = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, body, {"Content-Type": kind})
    response = connection.getresponse()
    return response.status, json.load(response)


@pytest.fixture(scope="module")
def server(trained):
    with listening("serve", trained, "--max-body=100000", "--queue=1000") as (address, _):
        yield address


@pytest.fixture(scope="module")
def expected(trained):
    return translate(trained, LINES)


def test_a_real_client(server, expected):
    client = LibreTranslateAPI(server)
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": []},
    ]
    assert (
        client.translate(LINES[0], "en", "de")
        == expected[0]
        == client.translate(LINES[0], "auto", "de-DE")
    )
    # A form of more than 8 KB.
    assert client.translate("\n".join(LINES * 2), "en", "de") == "\n".join(expected * 2)
    assert client.detect(LINES[0])[0]["language"] == "en"
    assert client.detect("Der Hund ist nicht im Garten.") == [{"confidence": 100, "language": "de"}]


def test_lists_alternatives_and_line_ends(server, expected):
    assert send(server, path="/health") == (200, {"status": "ok"})
    texts = [LINES[0], "", f"{LINES[1]}\r\n\r\n?!\n"]
    assert send(server, {"q": texts, **PAIR}) == (
        200,
        {"translatedText": [expected[0], "", f"{expected[1]}\r\n\r\n?!\n"]},
    )
    assert send(server, {"q": [], **PAIR}) == (200, {"translatedText": []})
    _, answer = send(
        server,
        {"q": LINES[0], "source": "auto", "target": "de", "alternatives": 2, "format": "text"},
    )
    assert answer["detectedLanguage"]["language"] == "en"
    assert (
        answer["translatedText"] == expected[0] and len({expected[0], *answer["alternatives"]}) == 3
    )
    parts = "".join(
        f'--b\r\nContent-Disposition: form-data; name="{k}"\r\n\r\n{v}\r\n'
        for k, v in {"q": LINES[0], **PAIR}.items()
    )
    assert send(server, parts + "--b--\r\n", kind="multipart/form-data; boundary=b")[1] == {
        "translatedText": expected[0]
    }


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (PAIR, 400, "q is missing"),
        ({"q": 3, **PAIR}, 400, "q must be"),
        ({"q": "Hi", "target": "de"}, 400, "source is missing"),
        ({"q": "Hi", "source": "en", "target": ["de"]}, 400, "target must be"),
        ({"q": "Hi", "source": "de", "target": "en"}, 400, "translates en to de"),
        ({"q": "Hi", **PAIR, "format": "pdf"}, 400, "text or html"),
        ({"q": "Hi", **PAIR, "alternatives": -1}, 400, "alternatives"),
        ({"q": "Hi", **PAIR, "glossary": {"a": "b"}}, 400, "'glossary'"),
        ('{"q": ', 400, "not valid JSON"),
        ("[" * 50, 400, "nested"),
        ("[]", 400, "object"),
        ({"q": [{}] * 20_000}, 400, "too many objects"),
        ({"q": "Hi. " * 1001, **PAIR}, 413, "1000 sentences"),
        ({"q": "a" * 100_000, **PAIR}, 413, "100000 bytes"),
        (None, 404, "GET /translate"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_cause(server, body, status, cause):
    found, answer = send(server, body)
    assert found == status and cause in answer["error"]


def test_forms_are_checked_too(server):
    form = "application/x-www-form-urlencoded"
    assert "UTF-8" in send(server, "q=caf%E9&" + urlencode(PAIR), kind=form)[1]["error"]
    assert (
        len(
            send(server, urlencode({"q": ["Yes", "No", "Yes"], **PAIR}, doseq=True), kind=form)[1][
                "translatedText"
            ]
        )
        == 3
    )
    assert send(server, "q=" + "a" * 100_000, kind=form)[0] == 413


def test_concurrent_clients_get_what_a_file_gets(server, expected):
    with ThreadPoolExecutor(64) as clients:
        answers = list(clients.map(lambda line: send(server, {"q": line, **PAIR}), LINES))
    assert answers == [(200, {"translatedText": line}) for line in expected]


def test_a_port_in_use_is_refused(server, trained, expected):
    assert "in use" in refusal("serve", trained, "--port", server.rpartition(":")[2])
    with listening("serve", trained) as (other, _):
        assert send(other, {"q": LINES[0], **PAIR}) == (200, {"translatedText": expected[0]})


def test_a_request_passes_without_the_field_that_it_was_told_to_leave_out(server, expected):
    request = {"q": LINES[0], **PAIR}
    assert "'tone'; leave it out" in send(server, request | {"tone": "formal"})[1]["error"]
    assert send(server, request) == (200, {"translatedText": expected[0]})


def test_the_key_and_the_page(trained, expected, page):
    with listening("serve", trained, "--api-key", "sesame") as (address, _):
        for key in ({}, {"api_key": ""}, {"api_key": "sesam"}):
            assert send(address, {"q": "Hi", **PAIR, **key})[0] == 403
        assert LibreTranslateAPI(address, "sesame").translate(LINES[0], "en", "de") == expected[0]
        page.goto(address)
        assert "sesame" not in page.content()
        page.get_by_label("Text to translate").fill(LINES[0])
        page.get_by_role("button", name="Translate").click()
        expect(page.get_by_role("alert")).to_contain_text("api_key")
        page.get_by_label("API key").fill("sesame")
        page.get_by_role("button", name="Translate").click()
        expect(page.locator("#translation")).to_have_value(expected[0])


def test_a_full_queue_gets_503_and_sigterm_finishes_what_was_accepted(trained):
    with (
        listening("serve", trained, "--queue=200", *SLOWLY) as (address, process),
        ThreadPoolExecutor(2) as clients,
    ):
        # Each fills the queue, so whichever comes second is turned away.
        both = [clients.submit(send, address, {"q": ["Hi."] * 200, **PAIR}) for _ in range(2)]
        (refused,), (accepted,) = wait(both, return_when=FIRST_COMPLETED)
        assert refused.result()[0] == 503
        process.send_signal(signal.SIGTERM)
        status, answer = accepted.result()
        assert status == 200 and len(answer["translatedText"]) == 200
        assert process.wait(30) == 0


def connect(address, first_bytes):
    connection = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
    connection.sendall(first_bytes)
    return connection


def test_requests_take_turns_and_a_client_that_leaves_frees_the_queue(trained):
    body = json.dumps({"q": ["Hi."] * 4000, **PAIR}).encode()
    head = b"POST /translate HTTP/1.1\r\nHost: a\r\nContent-Length: %d\r\n\r\n" % len(body)
    with listening("serve", trained, "--queue=4001", *SLOWLY) as (address, _):
        with connect(address, head + body) as long:
            time.sleep(0.5)
            assert send(address, {"q": "Hi.", **PAIR})[0] == 200
            assert send(address, {"q": ["Hi."] * 2000, **PAIR})[0] == 503
            assert not select.select([long], [], [], 0)[0]
        time.sleep(0.5)
        with connect(address, head + body) as again:
            assert not select.select([again], [], [], 1)[0], "it was turned away"
            assert send(address, {"q": "Hi.", **PAIR})[0] == 200


def test_stalled_clients_hold_up_neither_others_nor_a_shutdown(trained):
    start = b"POST /translate HTTP/1.1\r\nHost: a\r\nContent-Length: 9999\r\n\r\n"
    with listening("serve", trained, "--timeout=3600") as (address, process):
        slow = [connect(address, start) for _ in range(300)]
        with ThreadPoolExecutor(1) as client:
            health = client.submit(send, address, path="/health")
            dribble(slow, until=health.done)
        assert health.result()[0] == 200
        process.send_signal(signal.SIGTERM)
        dribble(slow, until=lambda: process.poll() is not None)
        assert process.returncode == 0
    with listening("serve", trained, "--timeout=1") as (address, _):
        slow = [connect(address, start)]
        dribble(slow, until=lambda: select.select(slow, [], [], 0)[0])


def dribble(connections, until):
    for _ in range(300):
        if until():
            return
        for connection in connections:
            with contextlib.suppress(OSError):
                connection.send(b" ")
        time.sleep(0.1)
    pytest.fail("the server waits for ever")


def test_a_shutdown_ends_work_at_its_deadline(trained):
    with (
        listening("serve", trained, "--timeout=1", *SLOWLY) as (address, process),
        ThreadPoolExecutor(1) as client,
    ):
        answer = client.submit(send, address, {"q": ["Hi."] * 4000, **PAIR})
        time.sleep(1)
        process.send_signal(signal.SIGTERM)
        assert answer.result() == (503, {"error": "the server is shutting down"})
        assert process.wait(30) == 0


def test_long_codes_are_listed_short_and_mul_takes_any_source(trained, expected):
    with listening("serve", trained, "--langs=eng,zho") as (address, _):
        assert [one["code"] for one in LibreTranslateAPI(address).languages()] == ["en", "zh"]
        assert LibreTranslateAPI(address).translate(LINES[0], "eng", "zh-Hans") == expected[0]
    with listening("serve", trained, "--langs=mul,de") as (address, _):
        assert LibreTranslateAPI(address).translate(LINES[0], "yo", "de") == expected[0]


def test_a_multilingual_model_serves_each_pair_that_it_was_trained_on(tmp_path):
    (tmp_path / "a.fr").write_text("\n".join(LINES).upper())
    (tmp_path / "a.es").write_text("\n".join(LINES).lower())
    corpora = {"a": (SAMPLE / "test.en", SAMPLE / "test.de"), "b": ("a.es", "a.fr")}
    keys = [
        f"data.corpora.{name}.{side}={tmp_path / file}"
        for name, files in corpora.items()
        for side, file in zip(("src", "tgt"), files, strict=True)
    ]
    model = tmp_path / "run"
    call("train", *keys, "training.max_steps=60", "training.batch_tokens=256", "--out", model)
    with listening("serve", model) as (address, _):
        client = LibreTranslateAPI(address)
        served = {entry["code"]: entry["targets"] for entry in client.languages()}
        assert served == {"en": ["de"], "es": ["fr"], "de": [], "fr": []}
        for source, target in (("en", "de"), ("es", "fr"), ("auto", "fr")):
            expected = translate(model, LINES[:1], "--to", target)
            assert [client.translate(LINES[0], source, target)] == expected
        status, reply = send(address, {"q": "A dog.", "source": "en", "target": "fr"})
        assert status == 400 and "en to de; es to fr" in reply["error"]
