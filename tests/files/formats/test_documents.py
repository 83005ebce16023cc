import io
import zipfile
from datetime import UTC, datetime

import pytest

from firststory.core.errors import InputError
from firststory.files import parse_feed, read

ARTICLES = [
    ("UKRAINE: Mill fire", "Harbour Post", 16, ["ODESA: Two were hurt.", "The roof fell."]),
    ("Teachers walk out", "Andes Daily", 17, ["They have had no wages since January 5, 2026."]),
]
EXPECTED = [
    (title, source, datetime(2026, 3, day, tzinfo=UTC), "\n".join(text)) for title, source, day, text in ARTICLES
]
COVER = ["Date and Time: Friday, 20 March 2026 09:31:00 CET", "Job Number: 1", "Documents (2)", "1. Mill fire"]


def numbered(mark="{} of 2 DOCUMENTS", date="March {}, 2026 Monday", length="LENGTH", end="LOAD-DATE"):
    yield "Download Request: Selected Items: 1-2"
    for number, (title, source, day, text) in enumerate(ARTICLES, 1):
        yield from (f"    {mark.format(number)}", f"    {source}", f"    {date.format(day)}\n    Edition 1;", title)
        yield from (f"{length}: 9 words", *(line.replace(" ", "\n", 1) for line in text), f"{end}: March 19, 2026")
        yield "    Copyright 2026 The Publisher\n    All Rights Reserved"


def ended():
    yield from COVER
    for title, source, day, text in ARTICLES:
        yield from (title, source, f"March {day}, 2026 Monday, Late Edition", "Copyright 2026 The Publisher")
        yield from ("Length:\xa09 words", "Body", *text, "Load-Date: March 19, 2026", "End of Document")


def word(paragraphs):
    body, file = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs), io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}">{body}</w:document>')
    return file.getvalue()


def factiva(indexed):
    for number, (title, source, day, text) in enumerate(ARTICLES):
        lead, *rest = (f'<p class="articleParagraph enarticleParagraph">{line}</p>' for line in text)
        fields = {"HD": title, "PD": f"{day} March 2026", "SN": source, "LP": lead, "TD": "".join(rest)}
        table = "".join(
            f'<tr><td class="index"><b>{key}</b>&nbsp;</td><td>{cell}</td></tr>' for key, cell in fields.items()
        )
        lines = "".join(f"<div>{line}</div>" for line in ("9 words", fields["PD"], "00:00", source, "English"))
        plain = f'<div id="hd"><span class="enHeadline">{title}</span></div>{lines}{lead}{fields["TD"]}'
        body = f"<table>{table}</table>" if indexed else f"{plain}<p>Document TEST000{number}</p>"
        yield f'<div class="article"><div class="article enArticle">{body}</div></div>'


DOWNLOADS = {
    "nexis.TXT": "\ufeff" + "\n\n".join(numbered()).replace("\n", "\r\n"),
    "german.txt": "\n\n".join(numbered("Dokument {} von 2", "Montag {}. März 2026", "LÄNGE", "UPDATE")),
    "mac.txt": "\n\n".join(numbered()).replace("\n", "\r"),
    "old.docx": word(numbered()),
    "old.html": "".join(f"<p>{paragraph}</p>" for paragraph in numbered()),
    "uni.DOCX": word(ended()),
    "uni.txt": "\n".join(ended()),
    "indexed.html": "".join(factiva(True)),
    "plain.html": "".join(factiva(False)),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_download_is_split_into_its_articles(saved, name):
    assert [(one.title, one.source, one.time, one.text) for one in read(saved(name, DOWNLOADS[name]))] == EXPECTED


def test_nexis_uni_keeps_odd_headings_and_documents_without_a_body(saved):
    documents = [
        ("Source: Fire was arson", "Post", "March 16, 2026", "Length: 2 words", "Body", "Two hurt."),
        ("Rain", "Newstex Blogs", "A Blog", "March 17, 2026", "Section: Vol. 2026", "Length: 1 word", "Body", "Wet."),
        ("Floods", "Post", "March 18, 2026", "Length: 0 words"),
    ]
    stories = read(saved("a.docx", word(line for lines in documents for line in (*lines, "End of Document"))))
    assert [(one.title, one.source, one.time.day, one.text) for one in stories] == [
        ("Source: Fire was arson", "Post", 16, "Two hurt."),
        ("Rain", "A Blog", 17, "Wet."),
        ("Floods", "Post", 18, ""),
    ]


def test_a_folder_says_what_it_left_out(saved, tmp_path):
    for name, content in {"a.docx": word(ended()), "doclist.docx": word(COVER), "b.eml": ""}.items():
        saved(name, content)
    stories = read(tmp_path)
    assert len(list(stories)) == 2
    assert stories.report.skipped == ["1 .eml file", "Nexis's list of documents"]


def test_real_downloads(shared):
    for name, count in {"nexis.TXT": 10, "nexis.DOCX": 10, "factiva.html": 2}.items():
        stories = list(read(shared / "cases" / "real" / name))
        assert len(stories) == count
        assert all(one.title and one.text and one.time and one.source for one in stories), name


PAGE = "<article><h2>Mill fire</h2><p>Two were hurt.</p></article>"
REFUSED = {
    "a.txt": ("Mill fire\n\nProQuest document ID: 1\n\n" * 2, "a ProQuest download"),
    "b.txt": ("Mill fire\r\nDocument LBA0000020260316em3g00001\r\n" * 2, "a Factiva download"),
    "c.txt": ("TY  - NEWS\nTI  - Mill fire\nER  - \n" * 2, "RIS"),
    "d.txt": ("<DOC>\n<TEXT>Two hurt.</TEXT>\n</DOC>\n" * 2, "SGML"),
    "e.txt": ("Title: Mill fire\nTwo were hurt.\n\n" * 2, "labelled lines"),
    "f.txt": ("Mill fire\n16 March 2026\nTwo were hurt.\n-----\n" * 2, "dated articles"),
    "g.txt": ("Storm shuts the port\nDockers walk out\nCopper mine floods\n", "each of its lines.*'lines'"),
    "a.md": ("## Mill fire\n2026-03-16\n\nTwo were hurt.\n" * 2, "dated articles"),
    "b.md": ("| Headline |\n|---|\n| Mill fire |\n| Rain |\n", "a table in Markdown"),
    "a.html": (PAGE * 3, "a page of 3 articles"),
    "b.html": ("<table><tr><th>Date<th>Headline" + "<tr><td>2026-03-16<td>Mill fire" * 2, "a table"),
    "c.html": ('<DT><A HREF="https://post.example/" ADD_DATE="1">Mill fire</A>' * 2, "bookmarks"),
    "d.html": ("<table>" + '<tr class="headline"><td>Mill fire' * 2, "a Factiva list"),
    "a.docx": (word(["Mill fire", "Two were hurt."]), "only Word files"),
    "b.docx": (b"Mill fire", "not a Word file"),
    "a.xml": ("<urlset><url><loc>https://post.example/1</loc></url></urlset>", "without headlines"),
    "b.xml": ("<sitemapindex><sitemap/></sitemapindex>", "a list of sitemaps"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_another_bundle_is_refused_by_name(saved, name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        list(read(saved(name, content)))


def test_one_story_stays_one(saved):
    assert len(list(read(saved("a.md", "---\ndate: 2026-03-16\n---\n# Fire\n16 March 2026\n\nTwo were hurt.\n")))) == 1
    assert len(list(read(saved("a.txt", REFUSED["e.txt"][0]), format="text"))) == 1
    assert len(list(read(saved("b.txt", "Mill fire\n---\nTwo were hurt, police said, on Monday.\nIt is out.\n")))) == 1
    assert len(list(read(saved("a.html", f"<article><h1>Rain</h1>{'It rained. ' * 20}</article>{PAGE * 2}")))) == 1


def test_a_news_sitemap_is_a_file_or_a_feed(saved):
    document = b"""<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"
    xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><url><loc>https://post.example/1</loc><n:news><n:publication>
    <n:name>Post</n:name></n:publication><n:publication_date>2026-03-16</n:publication_date>
    <n:title><![CDATA[Mill fire]]></n:title></n:news></url></urlset>"""
    (story,) = read(saved("news.xml", document))
    assert (story.title, story.source, story.time.day, story.url) == ("Mill fire", "Post", 16, "https://post.example/1")
    assert parse_feed(document).stories == (story,)
