import json
import os
import shutil
import subprocess

import pytest
from selectolax.lexbor import LexborHTMLParser

from firststory import cluster
from firststory.sample import PATH

MARKUP = '<img src=x onerror="alert(1)"></script> [red]'
MARKED_UP = [
    {"title": f"Ferry sinks {MARKUP} \x1b[2J", "text": f"A ferry sank {MARKUP} today.", "source": MARKUP, "url": url}
    for url in ("javascript:alert(1)", 'https://news.example/"><b>')
]


def test_a_pipe_gets_the_records_and_the_tree_goes_to_its_file(run, sample, tmp_path):
    done = run("cluster", PATH, "--tree", tmp_path / "tree.json")
    assert list(map(json.loads, done.stdout.splitlines())) == cluster(sample).to_dicts()
    assert json.loads((tmp_path / "tree.json").read_text())["size"] == len(sample)


def test_a_query_shows_the_table_with_text_as_text(run):
    lines = "\n".join(map(json.dumps, MARKED_UP))
    done = run("cluster", "-", "--method", "incr", "--find", "ferry", input=lines, env=os.environ | {"COLUMNS": "200"})
    assert f"Ferry sinks {MARKUP}" in done.stdout
    assert "\x1b" not in done.stdout


def test_a_failed_run_leaves_the_old_page(run, tmp_path):
    (page := tmp_path / "report.html").write_text("old")
    done = run("cluster", PATH, "--bucket-size", 9, "-o", page)
    assert 'has no option "bucket_size"' in done.stderr
    assert (done.returncode, page.read_text(), list(tmp_path.iterdir())) == (1, "old", [page])


def test_publishers_text_stays_text_in_pages_and_notebooks():
    result = cluster(MARKED_UP, "incr")
    for html in (result.to_html(), result._repr_html_(), result.events[0]._repr_html_(), result.events._repr_html_()):
        page = LexborHTMLParser(html)
        assert MARKUP in page.text()
        assert not page.css("img")
        assert {link.attributes["href"] for link in page.css("a")} <= {MARKED_UP[1]["url"]}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_stands_alone_and_its_policy_lets_its_script_run(run, tmp_path):
    run("cluster", PATH, "--method", "gac", "-o", tmp_path / "report.html")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --dump-dom" + " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path}/profile", (tmp_path / "report.html").as_uri()]
    page = LexborHTMLParser(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)
    assert "hidden" not in page.css_first("input").attributes
    assert "Mombasa" in page.css_first("main").text()
    assert not page.css("[src], link")
