import re
from html import unescape

from playwright.sync_api import expect

TABLE = "Title,Date,Checked\nSturm über Kiel,04/03/2026,2026-06-01\nChoir wins a prize,05/03/2026,2026-06-01\n"


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def test_a_file_is_previewed_changed_stored_and_undone(start, visit):
    server = start(empty=True)
    page, monitor = visit(server), server.site.monitor
    page.locator("[type=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": TABLE.encode("cp1252")}
    )
    press(page, "Read the file")
    expect(page.get_by_role("alert")).to_contain_text("set Encoding to")
    page.get_by_label("Encoding").fill("cp1252")
    press(page, "Preview again")
    expect(page.get_by_role("alert")).to_contain_text('set Dates to "04/03 is 4 March"')
    page.get_by_label("Column of the time").select_option("None")
    expect(page.locator("#as-read")).to_contain_text("all would be dated now")
    page.get_by_label("Column of the time").select_option("Checked")
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("1 Jun 2026.*Sturm über Kiel", re.DOTALL))
    page.get_by_label("Dates").select_option("04/03 is 4 March")
    page.get_by_label("Column of the time").select_option("Date")
    expect(page.locator("tbody tr").first).to_contain_text("4 Mar 2026")
    assert monitor.status().stories == 0
    saved = server.site.uploads.get(page.url.partition("?")[0].rpartition("/")[2]).path
    press(page, "Store 2 stories")
    expect(page.locator(".message")).to_contain_text("Added 2 stories", timeout=60_000)
    assert ([story.time.day for story in monitor.all_stories()], saved.exists()) == ([4, 5], False)
    page.goto("/imports")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Undo import 1")
    expect(page.locator(".message")).to_have_text("Undid import 1: removed 2 stories.")
    assert monitor.status().stories == 0


def test_the_preview_works_without_scripts_and_offers_to_replace_a_file_of_the_same_name(start):
    client = start(empty=True).client
    client.post("/api/files", files={"file": ("a.csv", "title\nStorm shuts Kiel port\n")})
    address = client.post("/files", files={"file": ("a.csv", "title\n<b>Choir</b> & co win\n")}).headers["location"]
    blank = {"day_first": "", "encoding": "", "time_column": ""}
    shown = client.get(address, params=blank).text
    assert "Replace import 1, which had the same name" in shown
    assert "<b>Choir</b>" not in shown
    assert "It replaces import 1." in client.post(address, data=blank | {"replace": 1}, follow_redirects=True).text
    assert client.get(address).status_code == 404


def test_a_cancelled_file_is_deleted(start):
    server = start(empty=True)
    address = server.client.post("/files", files={"file": ("a.csv", TABLE)}).headers["location"]
    saved = server.site.uploads.get(address.rpartition("/")[2]).path
    assert str(saved.parent) not in server.client.get(address).text
    server.client.post(f"{address}/cancel")
    assert not saved.parent.exists()


def test_the_api_previews_replaces_and_undoes(start):
    client, file = start(empty=True).client, {"file": ("a.csv", TABLE)}
    preview = client.post("/api/files/preview", files=file, data={"day_first": "false"}).json()
    assert (preview["rows"][0]["time"][:10], preview["columns"]["Date"]) == ("2026-04-03", "time")
    assert client.get("/api/imports").json()["items"] == []
    assert client.post("/api/files", files=file, data={"day_first": "false"}).json()["summary"] == preview["summary"]
    assert client.post("/api/files", files=file, data={"day_first": "true"}).json()["ingested"]["replaced"] == 1
    assert [story["time"][:10] for story in client.get("/api/stories").json()["items"]] == ["2026-03-05", "2026-03-04"]
    assert client.post("/api/imports/2/undo").json()["removed"] == 2
    assert client.post("/api/imports/2/undo").status_code == 400


def test_only_the_latest_previews_are_kept(start):
    client = start(empty=True).client
    addresses = [client.post("/files", files={"file": ("a.csv", TABLE)}).headers["location"] for _ in range(9)]
    assert [client.get(address).status_code for address in addresses[:2]] == [404, 200]


def test_a_choice_between_columns_names_them_and_lists_them(start):
    table = "Headline,Event date,Date added\nStorm shuts Kiel port,2026-03-01,2026-03-05\n"
    shown = start(empty=True).client.post("/files", files={"file": ("a.csv", table)}, follow_redirects=True).text
    assert 'set "Column of the time" to "Date added"' in unescape(shown)
    assert '<option value="Event date">' in shown
