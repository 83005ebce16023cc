import io
import os
import random
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from streams import invented_word, made_up

from firststory import Detector, InputError, MissingExtraError, OptionError, Story, detect, evaluate
from firststory.detection.cross_encoder import BASE
from firststory.detection.encoders import MINILM, MULTILINGUAL, _loaded, make_encoder


@pytest.fixture(autouse=True)
def no_model_is_loaded():
    _loaded.cache_clear()


def by_event(stories, width=64, offset=0.0, scale=1.0):
    """Vectors as a good encoder would give them: near one another within an event."""
    chance, centres = np.random.default_rng(0), {}
    for story in stories:
        centre = centres.setdefault(story.event, chance.standard_normal(width))
        yield replace(story, vector=(centre + 0.5 * chance.standard_normal(width) + offset) * scale)


def reworded(stories):
    """As if they came in four languages, with no word in common."""
    chance = random.Random(0)
    for n, story in enumerate(stories):
        words = [f"{invented_word(chance)}{invented_word(chance)}" for _ in range(25)]
        yield replace(story, title=" ".join(words[:5]), text=" ".join(words[5:]), lang=("en", "de", "fr", "es")[n % 4])


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (2, 1), (0, 500)])
def test_vectors_of_any_scale_link_stories_that_share_no_words(offset, scale):
    stories = list(by_event(reworded(made_up(300)), offset=offset, scale=scale))
    assert evaluate(stories, detect(stories)).b3_f1 < 0.55
    assert evaluate(stories, detect(stories, encoder="vectors")).b3_f1 > 0.8


def test_vectors_keep_the_promises_of_every_method():
    stories = list(by_event(made_up(200)))
    detector, decisions = Detector(encoder="vectors", window=50), []
    for start in range(0, 200, 25):
        detector.save(saved := io.BytesIO())
        detector = Detector.load(io.BytesIO(saved.getvalue()))
        decisions += map(detector.add, stories[start : start + 25])
    assert decisions == detect(stories, encoder="vectors", window=50)


def test_a_forgotten_story_leaves_no_vector():
    story = Story(id="a", title="Mill fire", vector=[0.6, 0.8])
    detector = Detector(encoder="vectors")
    detector.add(story)
    detector.save(before := io.BytesIO())
    detector.forget("a")
    detector.save(after := io.BytesIO())
    assert np.float32(0.6).tobytes() in before.getvalue()
    assert np.float32(0.6).tobytes() not in after.getvalue()


def count_vowels(texts):
    return ([text.count(letter) for letter in "aeiou"] for text in texts)


class Model:
    encode = staticmethod(count_vowels)


class Transformer(Model):
    def __call__(self, tokens):
        raise AssertionError("this takes no texts")


@pytest.mark.parametrize("letters", [count_vowels, Model(), Transformer()])
def test_any_function_or_model_is_an_encoder_and_must_be_given_again_on_load(letters):
    detector = Detector(encoder=letters)
    assert detector.add({"title": "Mill fire in Turku"}).new
    detector.save(saved := io.BytesIO())
    with pytest.raises(OptionError, match="encoder="):
        Detector.load(io.BytesIO(saved.getvalue()))
    assert not Detector.load(io.BytesIO(saved.getvalue()), encoder=letters).add({"title": "Turku mill on fire"}).new


@pytest.mark.parametrize(
    ("vector", "message"), [(None, "has no vector"), ([1.0], "Use one encoder"), ([1.0, np.nan], "NaN")]
)
def test_a_bad_vector_is_refused_and_changes_nothing(vector, message):
    detector = Detector(encoder="vectors")
    detector.add(Story(title="Mill fire", vector=[1.0, 0.0]))
    with pytest.raises(InputError, match=message):
        detector.add(Story(title="Tram crash", vector=vector))
    assert detector.position == 1


def test_a_matrix_in_place_of_an_encoder_is_told_where_to_go():
    with pytest.raises(OptionError, match='column named "vector"'):
        Detector(encoder=np.ones((3, 2)))


def test_a_model_comes_from_one_commit_without_the_users_token_and_then_from_the_cache(tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append((self.path, self.headers["Authorization"]))
            self.send_response(200)
            for header in ("X-Repo-Commit", MINILM.commit), ("ETag", str(len(self.path))), ("Content-Length", "2"):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

    def fetch():
        code = "from firststory.detection import encoders as e; e.files_of(e.MINILM, 'minilm')"
        plain = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "hf_made_up",
        }
        subprocess.run([sys.executable, "-c", code], env=plain | hub | {"no_proxy": "127.0.0.1"}, check=True)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        fetch()
        first = requests.copy()
        for telemetry in tmp_path.glob("*.json"):  # as if a day had passed
            telemetry.unlink()
        fetch()
        server.shutdown()
    assert (f"/{MINILM.name}/resolve/{MINILM.commit}/tokenizer.json", None) in first
    assert not any(token for _, token in first)
    assert requests == first


@pytest.mark.parametrize(("encoder", "module"), [("minilm", "onnxruntime"), ("multilingual", "onnx")])
def test_a_missing_extra_is_named(monkeypatch, encoder, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match=rf"\[{encoder}\]"):
        Detector(encoder=encoder)


def test_a_model_that_cannot_be_had_is_a_clear_error(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    result = run("detect", "-", "--encoder", "minilm", input="")
    assert result.returncode == 1
    assert "could not be downloaded" in result.stderr
    assert "Traceback" not in result.stderr


def test_minilm_ties_paraphrases_whatever_the_batch(sample, skip_without):
    skip_without(MINILM, BASE)
    decisions, detector = detect(sample, encoder="minilm"), Detector(encoder="minilm")
    assert evaluate(sample, decisions).b3_f1 > 0.88
    assert list(map(detector.add, sample)) == decisions


def test_multilingual_ties_translations_whatever_the_batch(skip_without):
    skip_without(MULTILINGUAL)
    titles = [
        "Iran seizes an oil tanker",
        "Iran przejął tankowiec z ropą",
        "The library opens a new wing",
        "",
        "火" * 5000,
    ]
    encoder, stories = make_encoder("multilingual"), [Story(title=title) for title in titles]
    vectors = encoder.encode(stories)
    assert vectors[0] @ vectors[1] > 0.8 > 0.2 > vectors[0] @ vectors[2]
    assert vectors.tolist() == [encoder.encode([story])[0].tolist() for story in stories]


@pytest.mark.parametrize("encoder", ["minilm", "multilingual"])
def test_telemetry_is_off_before_a_library_starts(monkeypatch, tmp_path, encoder):
    switches = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_XET_TELEMETRY_ENABLED": "0"}
    monkeypatch.setattr(os, "environ", {name: value for name, value in os.environ.items() if name not in switches})
    (tmp_path / "onnxruntime.py").write_text("import os\nraise SystemExit(dict(os.environ))")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    with pytest.raises(SystemExit) as started:
        Detector(encoder=encoder)
    assert {name: started.value.code.get(name) for name in switches} == switches
