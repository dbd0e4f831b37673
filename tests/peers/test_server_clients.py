"""What LibreTranslate's clients ask of `tolk serve`, and its own page."""

import json
import urllib.request
from urllib.error import HTTPError

import pytest
from conftest import SAMPLE, call, listening, refusal, sample_lines, translate
from playwright.sync_api import expect

LINES = sample_lines("test.en")
GERMAN = "Der Hund ist nicht in dem Garten."
ORIGIN = "https://example.org"


def ask(url, fields=None, headers=None, method=None):
    body = json.dumps(fields).encode() if isinstance(fields, dict) else fields
    request = urllib.request.Request(url, body, headers or {}, method=method)
    return urllib.request.urlopen(request, timeout=60)


def upload(address, name, content):
    parts = [('name="source"', b"auto"), ('name="target"', b"de")]
    parts.append((f'name="file"; filename="{name}"', content))
    body = b"".join(
        b"--b\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n" % (head.encode(), value)
        for head, value in parts
    )
    kind = {"Content-Type": "multipart/form-data; boundary=b"}
    return json.load(ask(f"{address}/translate_file", body + b"--b--\r\n", kind))


@pytest.fixture(scope="module")
def backwards(tmp_path_factory):
    run = tmp_path_factory.mktemp("backwards") / "run"
    corpus = ["--src", SAMPLE / "test.de", "--tgt", SAMPLE / "test.en"]
    call("train", *corpus, "training.max_steps=30", "training.batch_tokens=256", "--out", run)
    return run


@pytest.fixture(scope="module")
def server(trained, backwards):
    with listening("serve", trained, backwards, "--cors", ORIGIN + "/") as (address, _):
        yield address


def test_mastodon_s_request(server, trained):
    links = (
        '<span class="h-card" translate="no"><a href="/@ann">@<span>ann</span></a></span>',
        '<a href="/tags/dogs" rel="tag">#<span>dogs</span></a>',
        '<a href="/"><span class="invisible">https://</span><span>example.org/a</span></a>',
    )
    post = f"<p>{links[0]} {LINES[0]}<br />{LINES[1]} {links[1]} {links[2]}</p><p>{LINES[2]}</p>"
    fields = {"q": [post, LINES[3]], "source": "auto", "target": "de", "format": "html"}
    answer = json.load(ask(f"{server}/translate", fields | {"api_key": None}))
    html, spoiler = answer["translatedText"]
    expected = translate(trained, LINES[:4])
    assert all(html.count(link) == 1 for link in links) and spoiler == expected[3]
    assert html.endswith(f"<br />{expected[1]} {links[1]} {links[2]}</p><p>{expected[2]}</p>")
    assert [one["language"] for one in answer["detectedLanguage"]] == ["en", "en"]


def test_each_model_serves_its_pair(server, trained, backwards):
    served = {one["code"]: one["targets"] for one in json.load(ask(f"{server}/languages"))}
    assert served == {"en": ["de"], "de": ["en"]}
    answer = json.load(ask(f"{server}/translate", {"q": GERMAN, "source": "auto", "target": "en"}))
    assert [answer["translatedText"]] == translate(backwards, [GERMAN])
    assert answer["detectedLanguage"] == {"confidence": 100, "language": "de"}
    for source in ("de", "auto"):
        same = json.load(
            ask(f"{server}/translate", {"q": GERMAN, "source": source, "target": "de"})
        )
        assert same["translatedText"] == GERMAN
    assert "leave one out" in refusal("serve", trained, trained, "--port=0")
    assert "leave them out" in refusal("serve", trained, backwards, "--langs=en,de", "--port=0")


def test_a_file_comes_back_as_the_command_writes_it(server, trained, tmp_path):
    (file := tmp_path / "my film.srt").write_text(
        f"1\n00:00:01,000 --> 00:00:02,000\n{LINES[0]}\n", encoding="utf-16"
    )
    url = upload(server, file.name, file.read_bytes())["translatedFileUrl"]
    call("translate", trained, "-i", file, "-o", file)
    with ask(url) as download:
        assert download.read() == file.read_bytes()
        assert download.headers.get_filename() == "my_film_de.srt"
    for name, cause in (("a.docx", "only .htm"), ("a.po", "a.po:1")):
        with pytest.raises(HTTPError) as refused:
            upload(server, name, b"text")
        assert refused.value.code == 400 and cause in json.load(refused.value)["error"]
    with pytest.raises(HTTPError, match="404"):
        ask(url + "x")


def test_the_settings_and_the_specification_are_true(server):
    settings = json.load(ask(f"{server}/frontend/settings"))
    assert settings["language"]["target"] == {"code": "de", "name": "German"}
    assert ".po" in settings["supportedFilesFormat"] and not settings["keyRequired"]
    values = {"q": "Hi.", "source": "en", "target": "de", "format": "html", "alternatives": 1}
    for path, methods in json.load(ask(f"{server}/spec"))["paths"].items():
        listed = methods.get("post", {}).get("parameters", [])
        names = [one.get("name") or one["$ref"].split("/")[-1] for one in listed]
        if "file" not in names:
            assert ask(server + path, {n: values.get(n) for n in names} or None).status == 200


def test_only_the_named_origin_may_call(server, trained):
    def allowed(address, origin, method="GET"):
        reply = ask(f"{address}/languages", headers={"Origin": origin}, method=method)
        return reply.headers["Access-Control-Allow-Origin"]

    assert allowed(server, ORIGIN) == allowed(server, ORIGIN, "OPTIONS") == ORIGIN
    assert allowed(server, "https://other.example") is None
    with listening("serve", trained) as (address, _):
        assert allowed(address, ORIGIN) is None
    assert "a scheme and a host" in refusal("serve", trained, "--cors", "example.org")


def test_the_page(server, trained, page, tmp_path):
    expected = translate(trained, LINES[:1])[0]
    page.context.grant_permissions(["clipboard-read"])
    page.goto(server)
    page.get_by_label("From").select_option("en")
    page.get_by_label("Text to translate").fill(LINES[0])
    page.get_by_role("button", name="Translate").click()
    expect(page.get_by_label("Translation")).to_have_value(expected)
    other = page.get_by_label("Alternatives").get_by_role("button").first
    text = other.inner_text()
    other.click()
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == text != expected

    (tmp_path / "a.html").write_text(f"<h1>{LINES[0]}</h1>")
    page.get_by_label("Or a file").set_input_files(tmp_path / "a.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download a_de.html").click()
    assert download.value.path().read_text(encoding="utf-8") == f"<h1>{expected}</h1>"

    page.get_by_role("button", name="Swap the languages").click()
    expect(page.get_by_label("Into")).to_have_value("en")
    expect(page.get_by_label("Text to translate")).to_have_value(text)
